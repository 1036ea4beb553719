import { readConfig } from '#config/read-config';
import { Scenario } from '../../../test/scenario.js';
import { reports, spent } from '../../../test/usage.js';
import { omissionsOf, spendInWords } from '../../projections/views/describe-usage.js';
import { parseDollars, whyUnenforceable } from '../usage/limits.js';

const adapters = { a: 'claude', b: 'codex' };
const pricesOf = (prices) => readConfig(JSON.stringify({ prices }), '/config.yaml').prices;
const limited = (limits) => new Scenario({ adapters, spending: { prices: [], ...limits } });

describe('usage', () => {
  it('is the latest total, however often that is sent or the run is taken over', () => {
    const run = new Scenario({ adapters });
    expect(reports(run, 'a', spent(100))).toEqual(['UsageReported']);
    expect(run.when(run.lastBatch)).toEqual([]);
    run.when({ type: 'TakeOver', outageAt: null, runnerLost: false });
    expect([run.when(run.lastBatch), reports(run, 'a', spent(100))]).toEqual([[], []]);
    reports(run, 'a', spent(250, { requests: 2 }), spent(7, { model: 'small' }));
    expect(run.agent.usage).toMatchObject({ inputTokens: 257, requests: 3, models: ['large', 'small'] });
  });

  it("adds up an agent's processes, each with the cost that it had", () => {
    const run = new Scenario({ adapters });
    reports(run, 'a', spent(100));
    run.exit();
    run.ask('Start');
    run.facts(run.started());
    reports(run, 'a', spent(30, { costMicros: 5 }));
    expect(run.agent.usage).toMatchObject({ totalTokens: 130, costUsd: 0.000005, unpriced: ['large'] });
  });

  it('is null and never 0 where nothing was reported, and a total says what it leaves out', () => {
    const run = new Scenario({ agents: ['a', 'b', 'ls'], adapters });
    expect(run.agent.usage).toMatchObject({ inputTokens: null, cacheReadTokens: null, costUsd: null, unmeasured: 1 });
    reports(run, 'a', spent(1234, { costMicros: 2_500_000 }), spent(1, { model: 'small' }));
    const { agents, usage } = run.snapshot;
    expect(agents.map((agent) => spendInWords(agent.usage))).toEqual(['1,235 tokens, about $2.50+', 'unmeasured', '']);
    expect(omissionsOf(usage)).toEqual([expect.stringMatching(/^1 agent/), expect.stringContaining('out small,')]);
  });

  it("is priced by the operator's first match, with cached tokens apart, and otherwise by the agent", () => {
    const prices = pricesOf([
      { model: 'LAR*', input: '$3', output: 15, cache_read: 0.3, cache_write: 3.75 },
      { model: 'large*', input: 99, output: 99, cache_read: 99 },
    ]);
    const run = new Scenario({ adapters, spending: { prices } });
    const cached = spent(1001, { outputTokens: 100, cacheReadTokens: 98_801, cacheWriteTokens: 200, costMicros: 1 });
    reports(run, 'a', cached, spent(5, { model: 'other', costMicros: 42 }));
    expect(run.last('UsageReported').models.map(({ costMicros }) => costMicros)).toEqual([
      3003 + 1500 + 29_640 + 750,
      42,
    ]);
    expect(prices[1].cacheWrite).toBe(99);
  });

  it.each([
    [{ model: 'm', input: 1, output: 1 }, 'cache_read'],
    [{ model: 'm', input: '1,5', output: 1, cache_read: 1 }, 'a number such as'],
    [{ model: 'm', input: -1, output: 1, cache_read: 1 }, 'a number such as'],
  ])('has no price of %j', (price, why) => expect(() => pricesOf([price])).toThrow(why));
});

describe("a run's limit", () => {
  it('counts all four kinds of token of all its agents, and lets no call go once it is reached', () => {
    const run = limited({ maxTokens: 100 });
    reports(run, 'b', spent(10, { outputTokens: 10, cacheReadTokens: 10, cacheWriteTokens: 10 }));
    expect(reports(run, 'a', spent(59))).toEqual(['UsageReported']);
    expect(reports(run, 'a', spent(60))).toEqual([
      'UsageReported',
      'RunEndRequested',
      'StopRequested',
      'StopRequested',
    ]);
    run.call('safe');
    expect([run.snapshot.endReason, run.released]).toEqual(['token_limit', []]);
  });

  it.each([
    [999, null],
    [1000, 'cost_limit'],
    [null, 'unpriced'],
  ])('of 1000 millionths ends a run that has cost %s with %s', (costMicros, endReason) => {
    const run = limited({ maxCostMicros: 1000 });
    reports(run, 'a', spent(1, { costMicros }));
    expect(run.snapshot.endReason).toBe(endReason);
  });

  it('stops an agent whose hooks never run, and so name no transcript', () => {
    const run = limited({ maxTokens: 100 });
    expect(run.facts(run.fact('GateSilent', { message: 'Silent.' }))).toEqual(['CoverageChanged', 'StopRequested']);
    expect(run.agent.notes).toContainEqual(expect.stringContaining('limit on tokens or cost'));
  });

  it('is refused for an agent that cannot report what it limits', () => {
    const [tokens, cost] = [{ maxTokens: 1 }, { maxCostMicros: 1 }];
    expect(whyUnenforceable(tokens, null, [])).toContain('does not report');
    expect(whyUnenforceable(cost, 'tokens', [])).toContain('`prices`');
    const kept = [
      [{}, null, []],
      [tokens, 'tokens', []],
      [cost, 'cost', []],
      [cost, 'tokens', [{}]],
    ];
    expect(kept.filter((each) => whyUnenforceable(...each))).toEqual([]);
  });

  it('is read from dollars exactly, or not at all', () => {
    expect(['5', ' $2.50', '.07', '0.000001'].map(parseDollars)).toEqual([5e6, 2.5e6, 70_000, 1]);
    expect(['', '1,50', '-1', '1e3', '0.0000001', '5 EUR'].filter((text) => parseDollars(text) !== undefined)).toEqual(
      [],
    );
  });
});
