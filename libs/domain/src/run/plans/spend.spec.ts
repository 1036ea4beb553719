import { PlanScenario, task, validated } from '../../../test/plan-scenario.js';
import { reports, spent } from '../../../test/usage.js';
import { planSpendInWords, workInWords } from '../../projections/views/describe-usage.js';
import { instructionsFor } from './instructions.js';
import { smallTotalWarning } from './validate-spend.js';

const agent = (id, ...depends_on) => ({ id, agent: 'claude', prompt: 'Look.', depends_on, needs: 'any' });
const finishes = (plan, agentId) => {
  plan.facts(plan.fact('TurnEnded', { agentId, seenBy: 'hook' }));
  plan.dies(agentId);
};
const stopping = ({ state }) =>
  state.run.sessions
    .filter(({ status }) => status === 'stopping')
    .map(({ task: { id }, stopReason }) => `${id} ${stopReason}`);

describe("a plan's total", () => {
  it.each([1, 2, 3])('stops the running tasks and starts no other, with %i workers', (max_workers) => {
    const plan = new PlanScenario([agent('a'), agent('b'), agent('c'), agent('d')], {
      budget: { max_tokens: 200_000, max_workers },
    });
    const { running } = plan;
    reports(plan, running.at(-1), spent(199_999));
    expect(stopping(plan)).toEqual([]);
    reports(plan, running.at(-1), spent(200_000));
    expect(stopping(plan)).toEqual(running.map((id) => `${id} token_limit`));
    for (const id of running) plan.dies(id);
    expect([plan.dispatched, plan.view.cutByBudget]).toEqual([running, ['a', 'b', 'c', 'd']]);
    expect([plan.task('a'), plan.task('d')]).toMatchObject([
      { status: 'cancelled', reason: 'token_limit' },
      { status: 'budget_exhausted', reason: 'token_limit' },
    ]);
  });

  it('has the report that crosses a cap, and those that follow it', () => {
    const budget = { max_tokens: 200_000, max_tokens_per_task: 100_000, max_workers: 2 };
    const plan = new PlanScenario([agent('a'), agent('b')], { budget });
    reports(plan, 'a', spent(150_000));
    expect(stopping(plan)).toEqual(['a task_token_limit']);
    reports(plan, 'a', spent(200_000));
    expect(stopping(plan)).toEqual(['a task_token_limit', 'b token_limit']);
  });

  it('lets no call go that comes with the report that spends it', () => {
    const plan = new PlanScenario([{ ...agent('a'), writes: true }], { budget: { max_tokens: 50_000 } });
    const { promptId: actionId, ...asked } = plan.opened('safe');
    const call = { ...asked, type: 'CallReported', actionId, tool: 'Tool', subagent: false, waits: true };
    plan.facts(plan.fact('UsageReported', { models: [spent(50_000)] }), call);
    expect(plan.last('ActionReported').gate).toBe('stopped');
  });

  it('does not hold back a command, which spends nothing', () => {
    const plan = new PlanScenario([agent('a'), task('list')], { budget: { max_tokens: 50_000 } });
    reports(plan, 'a', spent(50_000));
    plan.dies('a');
    expect(plan.running).toEqual(['list']);
  });

  it.each([
    [500_000, 'cost_limit'],
    [null, 'unpriced'],
  ])('of $0.50 cancels a task that has cost %s millionths, for %s', (costMicros, reason) => {
    const plan = new PlanScenario([agent('a')], { budget: { max_cost: '0.50' } });
    reports(plan, 'a', spent(1, { costMicros }));
    plan.dies('a');
    expect(plan.task()).toMatchObject({ status: 'cancelled', reason });
  });

  it('is the sum of its tasks as they run, failed ones included, and says which it leaves out', () => {
    const plan = new PlanScenario([agent('a'), agent('b'), agent('c')], { budget: { max_workers: 3, max_cost: 9 } });
    reports(plan, 'a', spent(1000, { costMicros: 1_000_000 }));
    plan.exit('a', 1);
    reports(plan, 'b', spent(500, { costMicros: 250_000 }));
    plan.call('safe', { agentId: 'b' });
    expect(workInWords(plan.task('b'))).toEqual(['large', '1 call', '500 tokens, about $0.25']);
    expect(planSpendInWords(plan.view)).toBe(
      'Spend: 1,500 tokens, about $1.25+ (limit: $9.00). 1 agent reported no usage, and is left out.',
    );
  });
});

describe('the reserve', () => {
  const fanIn = () =>
    new PlanScenario([agent('a'), agent('b'), agent('c'), agent('sum', 'a', 'b', 'c')], {
      budget: { max_tokens: 400_000 },
    });

  it('cannot be touched by the first tasks, even if they overshoot, and runs out by itself', () => {
    const plan = fanIn();
    reports(plan, 'a', spent(300_000));
    expect(stopping(plan)).toEqual(['a token_limit']);
    reports(plan, 'a', spent(450_000));
    plan.dies('a');
    expect(plan.statuses).toEqual({ a: 'cancelled', b: 'budget_exhausted', c: 'budget_exhausted', sum: 'running' });
    expect(reports(plan, 'sum', spent(99_999))).toEqual(['UsageReported']);
    expect(reports(plan, 'sum', spent(100_000))).toEqual(['UsageReported', 'StopRequested']);
  });

  it('grows by what the first tasks leave', () => {
    const plan = fanIn();
    reports(plan, 'a', spent(50_000));
    for (const id of ['a', 'b', 'c']) finishes(plan, id);
    expect(reports(plan, 'sum', spent(349_999))).toEqual(['UsageReported']);
    expect(reports(plan, 'sum', spent(350_000))).toEqual(['UsageReported', 'StopRequested']);
  });

  it('shrinks again when a first task is sent back', () => {
    const tasks = [agent('a'), agent('b'), agent('sum', 'b'), { ...task('check'), send_back_to: 'a' }];
    const plan = new PlanScenario(tasks, { budget: { max_tokens: 300_000, max_workers: 2 } });
    for (const id of ['a', 'b']) finishes(plan, id);
    expect(reports(plan, 'sum', spent(150_000))).toEqual(['UsageReported']);
    plan.exit('check', 1);
    expect(stopping(plan)).toEqual(['sum token_limit']);
  });

  it('is not for a task that follows only the setup', () => {
    const plan = new PlanScenario([agent('a'), agent('sum', 'a')], { setup: 'x', budget: { max_tokens: 200_000 } });
    plan.exit('setup');
    expect(reports(plan, 'a', spent(100_000))).toEqual(['UsageReported', 'StopRequested']);
  });

  it('sets nothing aside for a task that a resume has kept', () => {
    const tasks = [agent('a'), agent('sum', 'a'), agent('b')];
    const plan = new PlanScenario(tasks, { kept: ['a', 'sum'], budget: { max_tokens: 300_000 } });
    expect(reports(plan, 'b', spent(299_999))).toEqual(['UsageReported']);
  });
});

describe("a task's cap", () => {
  const capped = () => new PlanScenario([agent('a')], { budget: { max_tokens_per_task: 60_000, max_retries: 3 } });

  it('covers all its attempts', () => {
    const plan = capped();
    reports(plan, 'a', spent(40_000));
    plan.stalls();
    reports(plan, 'a', spent(20_000));
    plan.dies('a');
    expect(plan.task()).toMatchObject({ status: 'cancelled', reason: 'task_token_limit', attempts: 2 });
  });

  it('allows no retry once it is spent', () => {
    const plan = capped();
    plan.silentFor(plan.view.budget.stallMs);
    reports(plan, 'a', spent(60_000));
    plan.dies('a');
    expect(plan.task()).toMatchObject({ reason: 'stalled', attempts: 1 });
    expect(plan.last('TaskRequeued')).toBeUndefined();
  });

  it('is stated in its prompt', () => {
    expect(instructionsFor({ maxTokens: 60_000, grants: [] })).toContain('60,000 tokens');
    expect(instructionsFor({ grants: [] })).not.toContain('tokens');
  });
});

it('warns of a total that is allowed and looks too small', () => {
  const warning = (max_tokens) =>
    smallTotalWarning(validated({ budget: { max_tokens }, tasks: [agent('a'), agent('b', 'a'), task('c')] }));
  expect([warning(559_999), warning(560_000), warning(0)]).toEqual([
    expect.stringContaining('560,000'),
    undefined,
    undefined,
  ]);
});
