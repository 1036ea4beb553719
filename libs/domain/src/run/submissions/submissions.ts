import { type Grant, planWrites } from '../../grants.js';
import type { Policy, Rule } from '../../policy/policy.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { CommandOf, Refused } from '../model/commands.js';
import type { PlanRecord } from '../model/plan.js';
import { type Run, type Session, sessionOf } from '../model/state.js';
import type { SubmittedPlan } from '../model/submission.js';
import { endIfPastLimit } from '../processes/record-usage.js';
import { headroomOf, shareOf, whyPastHeadroom } from './headroom.js';

type Tasks = Pick<PlanRecord, 'tasks'>;

/** A command asks for nothing while it runs, so it counts even if the plan says that it only reads. */
export function needsPerson(plan: Tasks, approvesEvery: boolean): boolean {
  return approvesEvery || planWrites(plan) || plan.tasks.some(({ kind }) => kind === 'command');
}

/** The grants that an agent can pass on. */
export function grantsWithin(grants: readonly Grant[], own: readonly Grant[] | undefined): Grant[] {
  return grants.filter((grant) => own?.includes(grant) ?? true);
}

export function submitPlan(draft: DecisionDraft, command: CommandOf<'SubmitPlan'>): Refused {
  const { agentId, process, callId, planRunId, plan, launchesMax, approvesEvery, promptId } = command;
  const { run, context } = draft;
  const session = sessionOf(run, agentId);
  if (session?.process !== process || session.status !== 'running') return 'agent_not_running';
  if (run.endReason !== null || context.draining) return 'runtime_stopped';
  const { approvals, plans } = session.submissions;
  if (plans.some((earlier) => earlier.callId === callId)) return 'plan_running';
  const isWider = ({ grants }: Tasks['tasks'][number]) =>
    grantsWithin(grants, session.task?.grants).length < grants.length;
  if (plan.tasks.some(isWider)) return 'plan_invalid';
  const headroom = headroomOf(run, session, launchesMax);
  if (whyPastHeadroom(headroom, plan.tasks.length)) return 'plan_past_limit';
  const approval = approvals.find((given) => given.promptId === promptId) ?? null;
  if (!approval && needsPerson(plan, approvesEvery)) return 'plan_not_approved';
  const share = shareOf(headroom, plan.tasks.length, plan.budget);
  const data = { agentId, planRunId, callId, name: plan.name, planHash: plan.hash, share, approval };
  draft.add({ type: 'PlanSubmitted', data });
  return undefined;
}

export function submittedPlanOf(run: Run, agentId: string, planRunId: string): SubmittedPlan | undefined {
  return sessionOf(run, agentId)?.submissions.plans.find((plan) => plan.planRunId === planRunId);
}

export function stopSubmittedPlan(
  draft: DecisionDraft,
  { agentId, planRunId }: CommandOf<'StopSubmittedPlan'>,
): Refused {
  const plan = submittedPlanOf(draft.run, agentId, planRunId);
  if (!plan) return 'plan_unknown';
  if (!plan.charge && !plan.isToStop) draft.add({ type: 'SubmittedPlanStopRequested', data: { agentId, planRunId } });
  return undefined;
}

/** Only the caller whose command adds the event may pass the result on. */
export function deliverSubmittedPlan(
  draft: DecisionDraft,
  { agentId, planRunId }: CommandOf<'DeliverSubmittedPlan'>,
): Refused {
  const plan = submittedPlanOf(draft.run, agentId, planRunId);
  if (!plan) return 'plan_unknown';
  if (plan.charge && !plan.isDelivered) draft.add({ type: 'SubmittedPlanDelivered', data: { agentId, planRunId } });
  return undefined;
}

export function recordSubmittedPlanEnded(
  draft: DecisionDraft,
  { planRunId, status, charge }: CommandOf<'RecordSubmittedPlanEnded'>,
): void {
  for (const { agent } of draft.run.sessions) {
    if (submittedPlanOf(draft.run, agent.agentId, planRunId)?.charge !== null) continue;
    draft.add({ type: 'SubmittedPlanEnded', data: { agentId: agent.agentId, planRunId, status, charge } });
    endIfPastLimit(draft);
  }
}

/** Tasks are judged as their submitter is. The ids that it chose for them gain no rule, and escape none. */
export function policyPassedOn({ policy, agent }: Session): Policy {
  const ownOf = (rules: readonly Rule[]) =>
    rules.flatMap((rule) => {
      const { agentIds, ...match } = rule.match;
      if (!agentIds) return rule;
      return agentIds.some((id) => id.toLowerCase() === agent.agentId.toLowerCase()) ? { ...rule, match } : [];
    });
  return { ...policy, rules: ownOf(policy.rules), restrictions: ownOf(policy.restrictions) };
}
