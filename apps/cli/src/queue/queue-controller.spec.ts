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
async function press(keys, inFull, prompt = PROMPT) {
  const seen = { sent: [], bodies: [], screen: '' };
  const gateway = {
    get: async () => ({ ...PROMPT, subject: inFull, cut: inFull.endsWith('…'), receipt: 'r1', screen: null }),
    post: async (_path, { body }) => (seen.sent.push(body.decision), seen.bodies.push(body)),
  };
  const controller = new QueueController({
    size: () => ({ cols: 100, rows: 24 }),
    draw: (rows) => (seen.screen = rows.map(({ text }) => text).join('\n')),
  });
  const me = { role: 'operator', alerts: { bell: false } };
  controller.show({ waiting: [{ prompt, gateway, me }], problems: [], isComplete: true, servers: 1 });
  for (const name of keys) {
    await jest.advanceTimersByTimeAsync(1000);
    controller.handleKey(name === '\r' ? { name: 'enter', text: '' } : { name, text: name, isAlone: true });
  }
  return seen;
}

it('allows a long request once all of it was shown', async () => {
  expect((await press('aa', 'echo begun and ended')).bodies).toEqual([{ decision: 'allow', receipt: 'r1' }]);
});

it('only denies a request whose end even the server lacks', async () => {
  const { sent, screen } = await press('aaa', 'echo begun and cut…');
  expect(sent).toEqual([]);
  expect(screen).toContain('only in its terminal');
  expect((await press('ad', 'echo begun and cut…')).sent).toEqual(['deny']);
});

it.each([
  ['an option by its number', 'c2\r', false, [2]],
  ['an option by its label', 'cSweet\r', false, ['Sweet']],
  ['boxes, beginning with those that are ticked', 'c,2\r', true, [1, 2]],
])('chooses %s', async (_, keys, multiple, options) => {
  const menu = { options: [{ label: 'Plain', checked: multiple }, { label: 'Sweet' }], multiple };
  const prompt = { ...PROMPT, subject: 'Pick', decisions: [], takesOptions: true, menu };
  const { bodies, screen } = await press(keys, '', prompt);
  expect(screen).toMatch(/2\. (\[ \] )?Sweet[^]*c choose/);
  expect(bodies).toEqual([{ options }]);
});
