import { AuditTrail } from './audit-trail.js';
import { ruleBreaches } from './rule-breaches.js';
import { PastPrompts } from './past-prompts.js';
import { gaugesOf } from './metric-samples.js';
import { PlanScenario, task } from '../../test/plan-scenario.js';
import { project } from '../../test/project.js';

it('the audit trail calls neither a stalled task nor a plan that did not complete a success', async () => {
  const run = new PlanScenario([task('a'), task('b')], { budget: { max_retries: 0 } });
  run.stalls('a');
  run.exit('b');
  expect((await project(run, new AuditTrail())).filter(({ kind }) => kind.endsWith('finished'))).toMatchObject([
    { agent_id: 'a', outcome: 'failed', reason: 'stalled' },
    { agent_id: 'b', outcome: 'finished' },
    { kind: 'run_finished', outcome: 'failed', reason: 'plan_partial' },
  ]);
});

it('the metrics count no queued task as an active session', () => {
  const { state } = new PlanScenario([task('a'), task('b')]);
  expect(gaugesOf([state.run], new Set([state.run.id]))).toMatchObject({ sessions_active: 1, sessions_frozen: 1 });
});

it("a backtest gets the grants that a task's prompt was judged within", async () => {
  const run = new PlanScenario([task('a')]);
  run.open('other');
  const past = new PastPrompts();
  await project(run, past);
  expect(past.all).toMatchObject([{ plan: { tasks: [{ id: 'a', grants: ['read'] }] } }]);
});

it.each([
  ['TaskDispatched', { agentId: 'a', attempt: 2 }, /one attempt at a time/],
  ['TaskEnded', { agentId: 'a' }, /after its process/],
  ['LaunchRequested', { agentId: 'b', process: 1 }, /after its dispatch/],
])('a journal with %s out of turn does not verify', (type, data, breach) => {
  expect(ruleBreaches.handle({ type, data }, new PlanScenario([task('a'), task('b')]).state.run)).toMatch(breach);
});
