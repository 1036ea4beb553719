import type { CommandOf, Refused } from '../model/commands.js';
import { requestStop } from '../processes/processes.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { FactOf } from '../model/facts.js';
import type { Session } from '../model/state.js';
import type { TurnEnd } from '../model/plan.js';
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
export function recordSilence(draft: DecisionDraft, session: Session, fact: number): void {
  const attempt = session.task?.attempt;
  const { plan } = draft.run;
  if (!plan || attempt?.stopReason !== null || attempt.turn || session.status !== 'running') return;
  const isWaiting =
    waitsOnPerson(session) || session.delivery || draft.now - attempt.unattendedSince < plan.budget.stallMs;
  if (!isWaiting) requestStop(draft, session, { reason: 'stalled', fact });
}

export function recordTurnEnded(
  draft: DecisionDraft,
  { task }: Session,
  { agentId, process, seenBy }: FactOf<'TurnEnded'>,
  fact: number,
): void {
  if (task?.attempt?.turn !== null) return;
  const { lastAnswer } = task.attempt;
  // With no callback to say that it finished, the turn may have ended on a refusal that someone typed at the terminal.
  const mayBeInterrupted = seenBy === 'silent_hook' || (seenBy === 'screen' && lastAnswer === 'unknown');
  const how: TurnEnd = lastAnswer === 'deny' ? 'denied' : mayBeInterrupted ? 'interrupted' : 'finished';
  draft.add({ type: 'TurnEnded', data: { agentId, process, how, fact } });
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
