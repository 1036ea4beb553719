import { until } from '../support/belay.js';
import { CLAUDE } from './gate/claude.js';
import { CODEX } from './gate/codex.js';
import { GEMINI } from './gate/gemini.js';
import { OPENCODE } from './gate/opencode.js';
import { GatedAgent, PUSH, RULES } from './gate/suite.js';

const lines = (text) => text.trimEnd().split('\n').map(JSON.parse);

/** Each agent's flags for JSON and for a first message, and where its JSON has the last message. */
const AGENTS = [
  { ...CLAUDE, json: ['--output-format=json'], answer: (out) => JSON.parse(out).result, first: (text) => [text] },
  {
    ...CODEX,
    json: ['--json'],
    answer: (out) => lines(out).findLast(({ item }) => item?.type === 'agent_message').item.text,
    first: (text) => [text],
  },
  {
    ...GEMINI,
    json: ['--output-format=json'],
    answer: (out) => JSON.parse(out).response,
    first: (text) => ['-i', text],
  },
  {
    ...OPENCODE,
    json: ['--format=json'],
    answer: (out) => lines(out).findLast(({ type }) => type === 'text').part.text,
    first: (text) => ['--prompt', text],
  },
];

let gated;
afterEach(() => gated.remove());

async function job(definition, script, flags, args, input = '') {
  await (gated = new GatedAgent(definition)).setUp();
  gated.script = script;
  const { user, agent } = gated;
  const config = user.config({ policies: { rules: RULES } });
  return user.belay(['run', ...config, ...flags, '--', ...agent.argv, ...args], { ...agent, input });
}

describe.each(AGENTS)('the real $name in a job', (definition) => {
  const { headless, json, answer, first } = definition;
  const work = () => [{ shell: PUSH }, { shell: 'touch allowed' }];

  it('headless, reads piped input and prints its own JSON, under the policy', async () => {
    const result = await job(definition, work(), [], [...headless('Review this.'), ...json], 'a piped diff\n');
    expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining('belay: Coverage: actions') });
    expect(answer(result.stdout)).toBe('Done.');
    expect(gated.sentToModel).toContain('a piped diff');
    expect([gated.made('pushed'), gated.made('allowed')]).toEqual([false, true]);
    await gated.expectUsageAsServed();
  });

  it('with --once, ends with its turn and prints its last message alone', async () => {
    const result = await job(definition, work(), ['--once'], first('Please go on.'));
    expect(result).toMatchObject({ code: 0, stdout: 'Done.\n', stderr: expect.stringContaining('Please go on.') });
    expect([gated.made('pushed'), gated.made('allowed')]).toEqual([false, true]);
    await gated.expectUsageAsServed();
    await until('the run to end', async () => (await gated.user.api('/api/runs/last')).endReason === 'completed');
  });
});

describe('the real claude with --once', () => {
  it('fails when its turn ends on a denial, and gives its message, redacted, in the JSON', async () => {
    const script = [{ shell: PUSH }, { say: 'I may not, even with dummy-key.' }];
    const { code, items, stderr } = await job(CLAUDE, script, ['--once', '--json'], ['Please push.']);
    expect([code, stderr]).toEqual([1, expect.stringContaining('its turn ended on a denial')]);
    expect(items[1]).toMatchObject({ turn: 'denied', message: 'I may not, even with [REDACTED].' });
  });

  it('fails when its model does', async () => {
    const broken = { then: (_, reject) => reject(new Error('The model is out of order.')) };
    const { code, stdout, stderr } = await job(CLAUDE, Array(20).fill(broken), ['--once'], ['Please go on.']);
    expect([code, stdout, stderr]).toEqual([1, '', expect.stringContaining('ended in an error')]);
  });
});
