import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Installation, until } from '../support/belay.js';
import { fakeClaude, RULES } from '../support/fake-claude.js';

const reply = (model) => ({ model, usage: { input_tokens: 1000, output_tokens: 100, cache_read_input_tokens: 9000 } });
const PRICES = [{ model: 'large', input: 3, output: 15, cache_read: 0.3 }];

let user, config, first, second;

/** With telemetry of the user's own, Belay reads the transcript, which is all that the stand-in writes. */
const run = (steps, ...flags) =>
  user.belay(['run', '--json', ...config, ...flags, '--', ...fakeClaude(user, steps)], {
    env: { ...user.env, OTEL_SERVICE_NAME: 'mine' },
  });
const rows = async (...args) => (await user.json('usage', ...args)).items;

beforeAll(async () => {
  await (user = new Installation()).up();
  config = user.config({ policies: { rules: RULES }, prices: PRICES });
  first = (await run([reply('large'), reply('<b>small</b>')], '--summary', join(user.cwd, 'summary.md'))).items[0];
  second = await run(
    [reply('large'), 'true', reply('large'), 'echo > late'],
    '--max-cost',
    '$0.01',
    '--name',
    'capped',
  );
});
afterAll(() => user.remove());

it('ends a run at its limit, before the next call, and exits with 1', () => {
  expect([second.code, second.items.at(-1).error.code, user.file('late')]).toEqual([1, 'cost_limit', undefined]);
});

it.each([
  [['--max-tokens', '5', '--', 'true'], 'true does not report its usage'],
  [['--max-cost', '5', '--', 'codex'], 'codex reports no cost. Add its models to `prices`'],
  [['--max-cost', '5,50', '--', 'claude'], 'an amount of dollars'],
])('refuses %j', async (args, why) => {
  expect(await user.belay(['run', ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(why) });
});

it("gives one run's spend in usage, status, replay and its summary", async () => {
  const tokens = { inputTokens: 2000, outputTokens: 200, cacheReadTokens: 18_000, cacheWriteTokens: 0 };
  expect(await rows(first.runId)).toMatchObject([{ agentId: 'claude', ...tokens, costUsd: 0.0072 }]);
  for (const command of ['status', 'replay'])
    expect((await user.belay([command, first.runId])).stdout).toContain('20,200 tokens, about $0.0072+');
  expect(readFileSync(join(user.cwd, 'summary.md'), 'utf8')).toContain('about $0.0072+, on ` large, <b>small</b> `');
});

it('adds up all runs, the same through the API and after the index is deleted', async () => {
  const byModel = await rows('--by', 'model');
  expect(byModel).toMatchObject([
    { model: 'large', totalTokens: 30_300, costUsd: 0.0216 },
    { model: '<b>small</b>', totalTokens: 10_100, costUsd: null },
  ]);
  expect(await user.api('/api/usage?by=model&limit=1')).toMatchObject({
    rows: [byModel[0]],
    more: true,
    total: { totalTokens: 40_400 },
  });
  const indexes = readdirSync(user.data, { recursive: true }).filter((name) => /index.*\.sqlite$/.test(name));
  expect(indexes).toHaveLength(1);
  rmSync(join(user.data, indexes[0]));
  expect(await rows('--by', 'model')).toEqual(byModel);
  const { stdout, stderr } = await user.belay(['usage', '--since', '1h']);
  expect(stdout).toMatch(/^RUN +INPUT.*\n.*\n.*\nTotal +4,000 +400 +36,000 +0 +\$0.0216\+\n$/);
  expect(stderr).toContain('The cost leaves out <b>small</b>');
  expect(await rows('--until', '1h')).toEqual([]);
});

it('counts the spend in the metrics', async () => {
  const { url, token } = user.server;
  const scrape = async () => (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${token}` } })).text();
  const line = 'belay_tokens_total{adapter="claude",agent_id="capped",model="large",kind="cache_read"} 18000';
  await until(line, async () => (await scrape()).includes(line));
});
