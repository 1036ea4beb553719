import { PlanScenario, task } from '../../../test/plan-scenario.js';
import { ANN, BO, policyOf, Scenario } from '../../../test/scenario.js';
import { spent } from '../../../test/usage.js';
import { headroomOf, whyPastHeadroom } from './headroom.js';
import { newsOf, termsOf } from './submitted-run.js';

const reader = (id) => ({ id, agent: 'claude', prompt: 'Look.' });
const lead = (id = 'a') => ({ ...reader(id), grants: ['read', 'mcp'] });
const recordOf = (tasks, options = {}) => new PlanScenario(tasks, options).startEvents[0].data.plan;
const SUBMITTER = { runId: 'run00001', agentId: 'a', depth: 1 };
const ONE_LAUNCH = { launches: 1, tokens: 0, costMicros: 0 };

let count = 0;
function submit(s, tasks = [reader('x')], more = {}) {
  s.planRunId = `plan${String(++count).padStart(4, '0')}`;
  const request = { agentId: 'a', process: s.session().process, callId: `call-${count}`, planRunId: s.planRunId };
  const settings = { launchesMax: 200, approvesEvery: false, promptId: null };
  return s.when({ type: 'SubmitPlan', ...request, plan: recordOf(tasks), ...settings, ...more });
}
const ends = (s, charge = ONE_LAUNCH) =>
  s.when({ type: 'RecordSubmittedPlanEnded', planRunId: s.planRunId, status: 'completed', charge });
const asksApproval = (s) => s.open('safe plan', { held: true, question: { approvesPlan: true, takesText: false } });
const headroom = (s, launchesMax = 200) => headroomOf(s.state.run, s.session(), launchesMax);
const spends = (s, tokens) => s.facts(s.fact('UsageReported', { models: [spent(tokens)] }));

describe('the approval of a submitted plan', () => {
  it.each([
    ['writes', [{ ...reader('x'), writes: true }], {}],
    ['has a command, even one that is said only to read', [task('x')], {}],
    ['only reads, if the operator says so', [reader('x')], { approvesEvery: true }],
  ])("is a person's, and good for one plan, if it %s", (_, tasks, more) => {
    const s = new Scenario();
    expect(submit(s, tasks, more)).toBe('plan_not_approved');
    asksApproval(s);
    expect(s.last('PromptEvaluated')).toMatchObject({ automatic: false, reason: 'plan_needs_person' });
    expect(s.last('PromptEvaluated').proposal).toBeUndefined();
    const approved = { ...more, promptId: s.promptId };
    expect(submit(s, tasks, approved)).toBe('plan_not_approved');
    s.answer({ choice: 'allow' }, BO);
    expect(submit(s, tasks, approved)).toEqual(['PlanSubmitted']);
    expect(s.last('PlanSubmitted').approval).toEqual({ promptId: s.promptId, by: BO });
    expect(submit(s, tasks, approved)).toBe('plan_not_approved');
  });

  it.each([
    ['a denial', (s) => (asksApproval(s), s.answer({ choice: 'deny' }))],
    ['the allow of another prompt', (s) => (s.open('careful'), s.answer())],
  ])('is not given by %s', (_, answer) => {
    const s = new Scenario();
    answer(s);
    expect(submit(s, [task('x')], { promptId: s.promptId })).toBe('plan_not_approved');
  });
});

describe('a submission', () => {
  it('is taken once for each call, and only from a process that runs', () => {
    const s = new Scenario();
    expect(submit(s, undefined, { callId: 'same' })).toEqual(['PlanSubmitted']);
    expect(submit(s, undefined, { callId: 'same' })).toBe('plan_running');
    expect(submit(s, undefined, { process: 2 })).toBe('agent_not_running');
    s.ask('End');
    expect(submit(s)).toBe('agent_not_running');
  });

  it('has no grant that its submitter lacks', () => {
    expect(submit(new PlanScenario([lead()]), [{ ...reader('x'), grants: ['read', 'fetch'] }])).toBe('plan_invalid');
  });

  it.each([
    [6, ['PlanSubmitted']],
    [7, 'plan_past_limit'],
  ])('from depth %d gives %j', (depth, result) => {
    const s = new PlanScenario([lead()], { record: { submitter: { ...SUBMITTER, depth } } });
    expect(submit(s)).toEqual(result);
    if (depth === 7) expect(whyPastHeadroom(headroom(s), 1)).toContain('Left for a plan: 0 of 7 levels, 199 launches.');
  });

  it("is judged by its submitter's rules, whatever it calls its tasks", () => {
    const rule = (name, id, action) => ({ name, match: { questions: [name], agent_ids: [id] }, action });
    const s = new Scenario({ policies: { rules: [rule('own', 'B', 'deny'), rule('other', 'a', 'allow')] } });
    submit(s, [reader('a')], { agentId: 'b' });
    const { policies, record, actor } = termsOf(s.state.run, 'b', s.planRunId, recordOf([reader('a')]));
    expect([actor, record.submitter]).toEqual([ANN, { ...SUBMITTER, agentId: 'b' }]);
    const below = new PlanScenario([reader('a')], { ...policies, record });
    const actionOn = (subject) => (below.open(subject, { held: true }), below.last('PromptEvaluated').action);
    expect(['other', 'own'].map(actionOn)).toEqual(['ask', 'deny']);
  });
});

describe('the count of launches', () => {
  it('holds a share for each running plan, takes back what was not used, and is not raised by a refusal or a restart', () => {
    const s = new Scenario();
    submit(s, undefined, { launchesMax: 10 });
    expect([s.last('PlanSubmitted').share, headroom(s, 10).launches]).toEqual([{ launches: 5 }, 5]);
    ends(s, { ...ONE_LAUNCH, launches: 3 });
    expect(submit(s, [...'stuvwxyz'].map(reader), { launchesMax: 10 })).toBe('plan_past_limit');
    s.ask('Restart');
    s.exit();
    s.facts(s.started());
    expect([s.session().process, headroom(s, 10).launches]).toEqual([2, 7]);
  });

  it("keeps one for each task that has yet to start, and covers the submitter's own plan", () => {
    const s = new PlanScenario([lead(), task('b', 'a'), { ...reader('c'), depends_on: ['b'] }], {
      limits: { launches: 4 },
    });
    expect(headroom(s).launches).toBe(1);
    submit(s);
    ends(s, { ...ONE_LAUNCH, launches: 2 });
    s.says('a');
    s.exit('b');
    expect(s.task('c').reason).toBe('launch_cap');
  });
});

describe("a submitter's limit on spend", () => {
  it('gives a plan half of what is left, and counts that as spent while the plan runs', () => {
    const s = new Scenario({ spending: { prices: [], maxTokens: 1000 } });
    spends(s, 200);
    submit(s);
    expect(s.last('PlanSubmitted').share.maxTokens).toBe(400);
    expect(spends(s, 599)).toEqual(['UsageReported']);
    spends(s, 600);
    expect(s.last('RunEndRequested').reason).toBe('token_limit');
  });

  it('is charged what the plan has spent', () => {
    const s = new Scenario({ spending: { prices: [], maxCostMicros: 1000 } });
    submit(s);
    ends(s, { ...ONE_LAUNCH, costMicros: 100 });
    expect(headroom(s).maxCostMicros).toBe(450);
    submit(s);
    ends(s, { ...ONE_LAUNCH, costMicros: 900 });
    expect(s.last('RunEndRequested').reason).toBe('cost_limit');
  });

  it("includes a task's own cap", () => {
    const s = new PlanScenario([lead()], { budget: { max_tokens_per_task: 100_000 }, adapters: { a: 'claude' } });
    submit(s);
    spends(s, 50_000);
    expect(s.last('StopRequested').reason).toBe('task_token_limit');
  });
});

describe('a plan that was submitted', () => {
  it('has its result delivered once, after its end, and to no other agent', () => {
    const s = new Scenario();
    submit(s);
    const deliver = (agentId = 'a') => s.when({ type: 'DeliverSubmittedPlan', agentId, planRunId: s.planRunId });
    expect(deliver()).toEqual([]);
    ends(s);
    expect([deliver('b'), deliver(), deliver()]).toEqual(['plan_unknown', ['SubmittedPlanDelivered'], []]);
  });

  it("outlives its submitter's process, and not its run", () => {
    const s = new Scenario();
    submit(s);
    const news = (run = s.state.run) => newsOf(run, SUBMITTER, s.planRunId).ends;
    s.exit();
    expect(s.when({ type: 'StopSubmittedPlan', agentId: 'b', planRunId: s.planRunId })).toBe('plan_unknown');
    expect(news()).toBeUndefined();
    s.ask('End');
    expect([news(), newsOf(undefined, SUBMITTER, s.planRunId).ends]).toEqual(['submitter_ended', 'submitter_ended']);
  });

  it("takes a new policy from its submitter, and not from a person's reload", () => {
    const s = new PlanScenario([reader('a')], { record: { submitter: SUBMITTER } });
    const policy = policyOf({ default_action: 'deny' });
    expect(s.ask('ReloadPolicy', { policy, tightened: [] })).toEqual([]);
    const follow = () => s.when({ type: 'FollowSubmitter', policy });
    expect([follow(), follow()]).toEqual([['PolicyReloaded'], []]);
  });
});
