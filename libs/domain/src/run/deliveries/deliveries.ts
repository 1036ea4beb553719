import { type Finding, outcomeOf } from '../model/finding.js';
import type { CommandOf, Refused } from '../model/commands.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import { type Delivery, isAlive, promptOf, type Session, sessionOf } from '../model/state.js';
import { closePrompt, escalateToPerson } from '../prompts/prompts.js';
import type { NotWrittenReason } from '../../reasons.js';

function idsOf({ agent }: Session, { id, answers }: Delivery) {
  return { agentId: agent.agentId, deliveryId: id, promptId: answers?.promptId ?? null };
}

export function recordFinding(
  draft: DecisionDraft,
  { agentId, deliveryId, finding }: CommandOf<'RecordFinding'>,
): void {
  const session = sessionOf(draft.run, agentId);
  if (!session) return;
  if (session.delivery?.id === deliveryId) return settle(draft, session, finding);
  const uncertain = session.uncertainDeliveries.find(({ delivery }) => delivery.id === deliveryId);
  if (!finding || uncertain?.finding !== null) return;
  draft.add({ type: 'DeliveryReconciled', data: { ...idsOf(session, uncertain.delivery), finding } });
  if (finding.verdict === 'not_written') reopen(draft, session, uncertain.delivery, finding.reason);
}

/** Records the outcome of the delivery in flight, which frees the session for the next write. */
function settle(draft: DecisionDraft, session: Session, finding: Finding | null): void {
  const { delivery } = session;
  if (!delivery) return;
  const by = delivery.actor && { actor: delivery.actor };
  const outcome = outcomeOf(finding);
  draft.add({ type: 'DeliverySettled', data: { ...idsOf(session, delivery), outcome, finding, ...by } });
  if (finding?.verdict === 'not_written') reopen(draft, session, delivery, finding.reason);
}

/** What becomes of a prompt whose answer certainly never reached the agent. */
function reopen(draft: DecisionDraft, session: Session, { answers }: Delivery, reason: NotWrittenReason): void {
  const prompt = promptOf(draft.latest(session), answers?.promptId);
  if (!answers || !prompt) return;
  switch (reason) {
    case 'prompt_gone':
    case 'already_answered':
      return closePrompt(draft, session, prompt.id, 'agent_withdrew');
    case 'process_gone':
    case 'absent_from_ledger':
      // A runner consults its ledger only once it no longer hosts the run, so in both cases the process is gone.
      return closePrompt(draft, session, prompt.id, 'process_ended');
    case 'unsupported': {
      const decisions = prompt.offer.decisions.filter((choice) => choice !== answers.decision);
      const takesText = prompt.offer.takesText && answers.decision !== 'ask';
      return escalateToPerson(draft, session, prompt, 'fallback_unsupported', { decisions, takesText });
    }
    case 'fenced':
    case 'old_epoch':
      // The order was merely lost or late, so the policy may decide again if nothing else has changed.
      if (prompt.evaluation?.automatic && prompt.overtakenBy)
        escalateToPerson(draft, session, prompt, prompt.overtakenBy);
      return;
    default:
      return escalateToPerson(draft, session, prompt, reason === 'typed_over' ? 'typed_at_terminal' : reason);
  }
}

export function resolve(draft: DecisionDraft, { actor, deliveryId, as }: CommandOf<'Resolve'>): Refused {
  for (const session of draft.run.sessions) {
    const uncertain = session.uncertainDeliveries.find(({ delivery }) => delivery.id === deliveryId);
    if (!uncertain) continue;
    const processGone = !isAlive(session) || session.process !== uncertain.delivery.process;
    if (uncertain.finding === null && !processGone) return 'delivery_not_fenced';
    draft.add({ type: 'DeliveryResolved', data: { ...idsOf(session, uncertain.delivery), as, actor } });
    return undefined;
  }
  return 'delivery_unknown';
}

/** What the person who asked for a delivery is told when it was not written whole. */
export function refusalFor(finding: Finding | null, isLine: boolean): Refused {
  if (finding?.verdict === 'written') return undefined;
  if (finding?.verdict !== 'not_written') return 'delivery_uncertain';
  switch (finding.reason) {
    case 'unsupported':
      return isLine ? 'line_unsupported' : 'unsupported_decision';
    case 'process_gone':
    case 'absent_from_ledger':
      return isLine ? 'line_unavailable' : 'decision_stale';
    case 'prompt_gone':
    case 'already_answered':
      return 'decision_stale';
    case 'option_not_reached':
      return 'option_not_reached';
    case 'prompt_open':
      return 'line_prompt_pending';
    case 'typed_over':
      return 'typed_at_terminal';
    default:
      return 'not_written';
  }
}

/** What a typist is told about their keys. Undefined stands for a runner that did not reply. */
export function refusalForKeys(result: NotWrittenReason | 'written' | undefined): Refused {
  if (result === 'written') return undefined;
  if (result === undefined) return 'runner_unavailable';
  return result === 'prompt_open' ? 'keys_dropped' : 'line_unavailable';
}
