import type { CommandOf, Refused } from '../model/commands.js';
import { requestStop } from '../processes/processes.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { FactOf } from '../model/facts.js';
import type { Session } from '../model/state.js';
import { waitsOnPerson, isOutputPending } from '../model/plan-state.js';

/** A pause keeps new tasks from starting. Those that are running go on. */
export function pause(draft: DecisionDraft, { type, actor }: CommandOf<'Pause' | 'Unpause'>): Refused {
  const { plan } = draft.run;
  if (!plan) return 'not_a_plan';
  const pauses = type === 'Pause';
  if (plan.paused !== pauses) draft.add({ type: pauses ? 'PlanPaused' : 'PlanUnpaused', data: { actor } });
  return undefined;
}

/** Stops a stalled task. The runner keeps reporting a silence, but cannot know if the task waits on a person. */
export function recordSilence(
  draft: DecisionDraft,
  session: Session,
  { agentId, process, error }: FactOf<'Silent'>,
  fact: number,
): void {
  const attempt = session.task?.attempt;
  const { plan } = draft.run;
  if (!plan || attempt?.stopReason !== null || session.turn || session.status !== 'running') return;
  const isWaiting =
    waitsOnPerson(session) || session.delivery || draft.now - attempt.unattendedSince < plan.budget.stallMs;
  if (isWaiting) return;
  if (error) draft.add({ type: 'TurnFailed', data: { agentId, process, class: error.class, code: error.code, fact } });
  requestStop(draft, session, { reason: 'stalled', fact });
}

export function recordOutputKept(
  draft: DecisionDraft,
  { task }: Session,
  { agentId, chars, problem }: FactOf<'OutputKept'>,
  fact: number,
): void {
  if (task && isOutputPending(task, draft.run))
    draft.add({ type: 'TaskOutputKept', data: { agentId, chars, problem, fact } });
}
