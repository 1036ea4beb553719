import { deliveryIdFor } from '../../ids.js';
import type { Answer } from '../../question.js';
import { isBlank, isOneLine } from '../model/input.js';
import type { CommandOf, Refused } from '../model/commands.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { Offer } from '../model/events.js';
import { isAsking, isFrozen, promptOf, type Session } from '../model/state.js';
import { isDenyOnly } from '../prompts/answerable.js';
import { slotRefusal } from './write-slot.js';

export function nextDeliveryId({ run }: DecisionDraft): string {
  return deliveryIdFor(run.id, run.seq + 1);
}

export function answer(draft: DecisionDraft, { actor, promptId, answer, words }: CommandOf<'Answer'>): Refused {
  if ('text' in answer && isBlank(answer.text)) return 'empty_decision';
  if ('text' in answer && !isOneLine(answer.text)) return 'answer_invalid';
  if (words !== undefined && !('choice' in answer && answer.choice === 'deny' && !isBlank(words) && isOneLine(words)))
    return 'reason_invalid';
  const session = draft.run.sessions.find((each) => promptOf(each, promptId));
  const prompt = promptOf(session, promptId);
  if (!session || !prompt) return 'decision_stale';
  if (isFrozen(session)) return 'delivery_uncertain';
  if (session.status !== 'running') return 'agent_stopping';
  const { offer, typedOverBy } = prompt;
  const refused = slotRefusal(draft, session) ?? (typedOverBy ? 'typed_at_terminal' : offerRefusal(offer, answer));
  if (refused) return refused;

  const typed = 'text' in answer;
  draft.add({
    type: 'DecisionMade',
    data: {
      agentId: session.agent.agentId,
      promptId,
      deliveryId: nextDeliveryId(draft),
      // Only the agent knows what typed text means, so it is never read as allow or deny.
      decision: typed ? 'ask' : answer.choice,
      by: 'human',
      rule: null,
      reason: typed && offer.denyOnly ? 'typed_over_policy_deny' : 'decision_selected',
      actor,
    },
  });
  return undefined;
}

function offerRefusal(offer: Offer, answer: Answer): Refused {
  if ('choice' in answer) return offer.decisions.includes(answer.choice) ? undefined : 'unsupported_decision';
  if (isDenyOnly(offer)) return 'deny_only';
  return offer.takesText ? undefined : 'unsupported_decision';
}

export function sendLine(draft: DecisionDraft, session: Session, command: CommandOf<'SendLine'>): Refused {
  const { actor, agentId, text, requestId } = command;
  // A browser sends a request again by itself when its connection is reset.
  if (requestId === session.lastLineRequest) return 'line_repeated';
  if (isBlank(text) || !isOneLine(text)) return 'line_invalid';
  if (isFrozen(session)) return 'delivery_uncertain';
  if (session.status !== 'running' || session.hand) return 'line_unavailable';
  const refused = slotRefusal(draft, session) ?? (isAsking(session) ? 'line_prompt_pending' : undefined);
  if (refused) return refused;
  draft.add({
    type: 'LineAccepted',
    data: { agentId, promptId: null, deliveryId: nextDeliveryId(draft), actor, ...(requestId && { requestId }) },
  });
  return undefined;
}
