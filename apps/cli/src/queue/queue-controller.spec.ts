import { jest } from '@jest/globals';
import { QueueController } from './queue-controller.js';

const PROMPT = {
  id: 'run-p1',
  agentId: 'agent',
  kind: 'command',
  summary: 'Run a command',
  subject: 'echo begun…',
  toolCall: null,
  exact: true,
  screenDisagrees: false,
  notTakenOf: null,
  status: 'pending',
  decisions: ['allow', 'deny'],
  evaluation: { reason: 'default_action', rule: null },
  detectedAt: '2030-01-01T00:00:00Z',
};

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

/** Presses each key after a pause, at a prompt whose subject the server has as `inFull`. */
async function press(keys, inFull) {
  const seen = { sent: [], screen: '' };
  const gateway = {
    get: async () => ({ ...PROMPT, subject: inFull, screen: null }),
    post: async (_path, { body }) => seen.sent.push(body.decision),
  };
  const controller = new QueueController({
    size: () => ({ cols: 100, rows: 24 }),
    draw: (rows) => (seen.screen = rows.map(({ text }) => text).join('\n')),
  });
  const me = { role: 'operator', alerts: { bell: false } };
  controller.show({ waiting: [{ prompt: PROMPT, gateway, me }], problems: [], isComplete: true, servers: 1 });
  for (const name of keys) {
    await jest.advanceTimersByTimeAsync(1000);
    controller.handleKey({ name, text: name, isAlone: true });
  }
  return seen;
}

it('allows a long request once all of it was shown', async () => {
  expect((await press('aa', 'echo begun and ended')).sent).toEqual(['allow']);
});

it('only denies a request whose end even the server lacks', async () => {
  const { sent, screen } = await press('aaa', 'echo begun and cut…');
  expect(sent).toEqual([]);
  expect(screen).toContain('only in its terminal');
  expect((await press('ad', 'echo begun and cut…')).sent).toEqual(['deny']);
});
