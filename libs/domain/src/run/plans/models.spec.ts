import { planHash } from '#config/plans/read-plan';
import { readConfig } from '#config/read-config';
import { tightenPlanLimits } from '#config/repository-config';
import { PlanScenario, task, validated } from '../../../test/plan-scenario.js';
import { reports, spent } from '../../../test/usage.js';
import { judgePins } from '../../projections/views/judge-pins.js';
import { askedModelInWords } from '../../projections/views/describe-task.js';

const CONFIG = `plans:
  models: { Claude: { scan: small, change: large, verify: careful } }
  profiles:
    night: { budget: { max_wall_seconds: 7200, max_workers: 1, max_retries: 3, max_tokens: 900000 }, verify: true, effort: high }
`;
const limits = readConfig(CONFIG, '/belay.yaml').plans;
const { models } = limits;
const agent = (id, more = {}) => ({ id, agent: 'claude', prompt: 'Look around', ...more });
const inRepository = (text) => tightenPlanLimits({ path: '.belay.yaml', text }, limits);

function fails(run, id, error = 'model_refused') {
  run.facts(
    run.fact('TurnFailed', { agentId: id, class: error, code: '404' }),
    run.fact('TurnEnded', { agentId: id, seenBy: 'silent_hook' }),
  );
  run.dies(id);
}

describe("a task's model", () => {
  const modelOf = (one, context = { limits }) => validated({ tasks: [one] }, context).tasks[0].work.model;

  it.each([
    [{}, 'small'],
    [{ writes: true }, 'large'],
    [{ prompt: 'Verify the fix' }, 'careful'],
    [{ prompt: 'Verify the fix', writes: true }, 'large'],
    [{ review: true, grants: ['read', 'command'] }, 'careful'],
    [{ role: 'change' }, 'large'],
    [{ model: 'mine', role: 'change' }, 'mine'],
    [{ agent: 'codex' }, null],
  ])('with %j is %s', (more, model) => expect(modelOf(agent('a', more))).toBe(model));

  it('is not for a repository to choose', () => {
    const { limits: tightened, notices } = inRepository('plans: { models: { claude: { scan: dear } } }');
    expect([modelOf(agent('a'), { limits: tightened }), notices]).toEqual([
      'small',
      [expect.stringContaining('plans.models is ignored')],
    ]);
  });

  it('is kept by a resume, although the pins have changed, unless the task has', () => {
    const resuming = (earlier) => ({ limits, resumed: new PlanScenario([agent('a')], { limits: earlier }).view });
    const pinned = resuming({ models: { claude: { scan: 'old' } } });
    expect([modelOf(agent('a'), pinned), modelOf(agent('a'), resuming({}))]).toEqual(['old', null]);
    expect(modelOf(agent('a', { writes: true }), pinned)).toBe('large');
  });

  it('is kept by a retry, and named beside the one that ran', () => {
    const run = new PlanScenario([agent('a')], { limits: { models } });
    run.silentFor(run.view.budget.stallMs);
    run.lag = true;
    run.dies('a');
    expect(run.orders).toMatchObject([{ type: 'launch', process: 2, onDefaultModel: false }]);
    const asked = (...ran) => askedModelInWords({ ...run.task(), usage: { models: ran } });
    expect([asked('other'), asked('small')]).toEqual([['asked for small'], []]);
  });
});

describe('a refused model', () => {
  it('earns one attempt on the default, and is named', () => {
    const run = new PlanScenario([agent('a')], { limits: { models } });
    run.lag = true;
    fails(run, 'a');
    expect(run.orders).toMatchObject([{ type: 'launch', onDefaultModel: true }]);
    run.lag = false;
    run.wait(0);
    fails(run, 'a');
    expect(run.task()).toMatchObject({ status: 'failed', reason: 'model_refused', attempts: 2 });
    expect(askedModelInWords(run.task())).toEqual(['on the default model since small was refused']);
  });

  it('earns nothing once the cap is spent', () => {
    const run = new PlanScenario([agent('a')], { limits: { models }, budget: { max_tokens_per_task: 50_000 } });
    reports(run, 'a', spent(50_000));
    fails(run, 'a');
    expect([run.task().reason, run.last('TaskRequeued')]).toEqual(['model_refused', undefined]);
  });

  it.each([
    [{ model: 'mine' }, undefined, 'failed'],
    [{ model: 'mine' }, true, 'running'],
    [{ agent: 'codex' }, true, 'failed'],
  ])('of %j, with model_fallback %s, leaves the task %s', (more, model_fallback, status) => {
    const run = new PlanScenario([agent('a', more)], { limits: { models }, model_fallback });
    fails(run, 'a');
    expect(run.task().status).toBe(status);
  });

  it.each([
    ['is known to have done nothing', (run) => run.facts(run.fact('GateProved', { agentId: 'a' })), 'running'],
    ['has no gate', () => undefined, 'failed'],
    ['has made a call', (run) => (run.facts(run.fact('GateProved', { agentId: 'a' })), run.call('safe')), 'failed'],
  ])('of a writer that %s is tried again, or not', (_, act, status) => {
    const run = new PlanScenario([agent('a', { writes: true })], { limits: { models }, lag: true });
    run.facts({ ...run.started('a'), gate: 'awaited' });
    act(run);
    fails(run, 'a');
    expect(run.task().status).toBe(status);
  });

  it.each([
    [[null, 'model_refused', 'unknown'], ['ok', 'failed', 'warning'], /does not serve m1/],
    [['model_refused', 'model_refused'], ['failed'], /Check the account/],
    [['account'], ['failed'], /Check the account/],
    [['model_refused'], ['failed'], /does not serve m0/],
  ])('among the tries %j is judged %j', (errors, statuses, words) => {
    const run = new PlanScenario(errors.map((_, at) => agent(`t${at}`, { model: `m${at}` })));
    for (const [at, error] of errors.entries()) {
      if (error) fails(run, `t${at}`, error);
      else run.says(`t${at}`);
    }
    const findings = judgePins(run.view.tasks);
    expect([findings.map(([status]) => status), findings.join()]).toEqual([statuses, expect.stringMatching(words)]);
  });
});

it('effort is passed only when it is set, and only to an agent that takes it', () => {
  const tasks = [agent('a'), agent('b', { effort: 'low' }), agent('c', { agent: 'codex' }), task('d')];
  const efforts = (plan) => plan.tasks.map(({ effort }) => effort);
  const plan = validated({ effort: 'high', tasks });
  expect([efforts(plan), plan.adjusted.notes]).toEqual([
    ['high', 'low', undefined, undefined],
    ['No effort is passed to codex, which is not known to take one'],
  ]);
  expect(efforts(validated({ tasks }))).toEqual([undefined, 'low', undefined, undefined]);
});

describe('a profile', () => {
  const file = { budget: { max_retries: 0, max_wall_seconds: 0 }, tasks: [agent('a'), agent('b')] };
  const night = { limits: { ...limits, models: undefined }, profile: 'night' };

  it('fills only what is unset, says each real change, and leaves the approved hash as it is', () => {
    const plan = validated(file, night);
    expect(plan.budget).toMatchObject({ wallMs: 7_200_000, retries: 0, maxTokens: 900_000 });
    expect(plan.adjusted.notes).toEqual([
      'The profile night sets max_wall_seconds to 7200',
      'The profile night sets max_tokens to 900000',
      'The profile night sets effort to high',
      'The task verify is added, to verify the others',
    ]);
    expect(planHash(plan)).toBe(planHash(validated(file)));
  });

  it("yields to the plan's own effort, and to its word on a verifier", () => {
    const { tasks } = validated({ ...file, effort: 'low', verify: false }, night);
    expect(tasks.map(({ id, effort }) => `${id} ${effort}`)).toEqual(['a low', 'b low']);
  });

  it('says what it cannot set', () => {
    const unmetered = { ...night, agents: [{ id: 'kilo', adapter: 'acp' }] };
    const { budget, adjusted } = validated({ tasks: [agent('a', { agent: 'kilo' })] }, unmetered);
    expect([budget.maxTokens, adjusted.notes.join('\n')]).toEqual([
      undefined,
      expect.stringContaining('The profile night cannot set max_tokens: budget.max_tokens cannot be kept'),
    ]);
  });

  it('changes nothing unless it is chosen, and is refused if it does not exist', () => {
    for (const profile of [undefined, 'off'])
      expect(validated(file, { ...night, profile })).toStrictEqual(validated(file));
    expect(() => validated(file, { ...night, profile: 'day' })).toThrow('has no "day". Choose one of night, off');
  });

  it('can be turned off by a repository, and never on', () => {
    const wallWith = (text, profile?) => validated(file, { limits: inRepository(text).limits, profile }).budget.wallMs;
    expect([wallWith('plans: { profile: off }', 'night'), wallWith('plans: { profile: night }')]).toEqual([
      3_600_000, 3_600_000,
    ]);
    expect(wallWith('plans: { profiles: { night: { budget: { max_wall_seconds: 1 } } } }', 'night')).toBe(7_200_000);
    expect(inRepository('plans: { profile: night }').notices).toEqual([
      expect.stringContaining('plans.profile is ignored'),
    ]);
  });

  it("is that of the run which is resumed, whatever the config's is now", () => {
    const profileOf = (resumed, profile?) =>
      validated(file, { limits: { ...limits, profile }, resumed }).adjusted?.profile;
    expect([profileOf(validated(file, night)), profileOf(validated(file), 'night')]).toEqual(['night', undefined]);
  });
});
