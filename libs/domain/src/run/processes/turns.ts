import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { FactOf } from '../model/facts.js';
import type { TurnEnd } from '../model/plan.js';
import type { Session } from '../model/state.js';
import { endRun } from './processes.js';

/** A runner reports the first turn of a plan's task, and that of an agent whose run is to end with it. */
export function recordTurnEnded(
  draft: DecisionDraft,
  { task, turn, lastAnswer, status }: Session,
  { agentId, process, seenBy }: FactOf<'TurnEnded'>,
  fact: number,
): void {
  // An agent that is being stopped or restarted has not ended its run.
  if (turn !== null || (!task && status !== 'running')) return;
  // With no callback to say that it finished, the turn may have ended on a refusal that someone typed at the terminal.
  const mayBeInterrupted = seenBy === 'silent_hook' || (seenBy === 'screen' && lastAnswer === 'unknown');
  const how: TurnEnd = lastAnswer === 'deny' ? 'denied' : mayBeInterrupted ? 'interrupted' : 'finished';
  draft.add({ type: 'TurnEnded', data: { agentId, process, how, fact } });
  if (!task) endRun(draft, 'completed');
}
