import { policyOfTask } from '../../policy/task-policy.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { CommandOf } from '../model/commands.js';
import type { PlanRecord } from '../model/plan.js';
import { type Run, sessionOf } from '../model/state.js';
import type { Submitter } from '../model/submission.js';
import { endRun } from '../processes/processes.js';
import { replacePolicy } from '../prompts/prompts.js';
import { policyPassedOn, submittedPlanOf } from './submissions.js';

/** All that a submitted plan takes from the run of its submitter, once that has journaled it. None is the agent's word. */
export function termsOf(above: Run, agentId: string, planRunId: string, plan: Omit<PlanRecord, 'outputs'>) {
  const [session, submitted] = [sessionOf(above, agentId), submittedPlanOf(above, agentId, planRunId)];
  if (!session || !submitted) throw new Error(`Run ${above.id} has not submitted the plan ${planRunId}.`);
  const submitter = { runId: above.id, agentId, depth: (above.plan?.submitter?.depth ?? 0) + 1 };
  return {
    actor: above.startedBy,
    runnerId: above.runnerId,
    promptTimeoutMs: above.promptTimeoutMs,
    policies: { policy: policyPassedOn(session), tightened: [] },
    spending: { prices: above.spending.prices },
    record: { ...plan, budget: { ...plan.budget, ...submitted.share }, submitter },
  };
}

/** What a submitted plan must be told of its submitter's run. That is undefined if the journal has none that can be read. */
export function newsOf(
  above: Run | undefined,
  { agentId }: Submitter,
  planRunId: string,
): CommandOf<'FollowSubmitter'> {
  const type = 'FollowSubmitter';
  const [session, submitted] = above ? [sessionOf(above, agentId), submittedPlanOf(above, agentId, planRunId)] : [];
  if (above?.endReason !== null || !session || submitted?.charge !== null) return { type, ends: 'submitter_ended' };
  return submitted.isToStop ? { type, ends: 'stopped_by_submitter' } : { type, policy: policyPassedOn(session) };
}

export function followSubmitter(draft: DecisionDraft, news: CommandOf<'FollowSubmitter'>): void {
  if ('ends' in news) return endRun(draft, news.ends);
  const { policy } = news;
  const { sessions, plan, startedBy } = draft.run;
  const isNew = sessions
    .slice(0, 1)
    .some((task) => JSON.stringify(task.policy) !== JSON.stringify(policyOfTask(policy, plan, task.agent.agentId)));
  if (isNew) replacePolicy(draft, { actor: startedBy, policy, tightened: [] });
}
