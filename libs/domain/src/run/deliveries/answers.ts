import { deliveryIdFor } from '../../ids.js';
import { chooseFrom, meaningOf } from '../../menu.js';
import type { Answer, GivenAnswer } from '../../question.js';
import type { RefusalCode } from '../../refusals.js';
import { isBlank, isOneLine } from '../model/input.js';
import type { CommandOf, Refused } from '../model/commands.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { Offer } from '../model/events.js';
import { isAsking, isFrozen, promptOf, type Prompt, type Session } from '../model/state.js';
import { isDenyOnly } from '../prompts/answerable.js';
import { slotRefusal } from './write-slot.js';
import { approve, quorumRefusal } from '../prompts/approvals.js';
import { releaseRememberedPrompts, remember, rememberRefusal } from '../prompts/remembered.js';

export function nextDeliveryId({ run }: DecisionDraft): string {
  return deliveryIdFor(run.id, run.seq + 1);
}

export function answer(draft: DecisionDraft, command: CommandOf<'Answer'>): Refused {
  const { actor, promptId, answer, words, wasShownWhole, remember: scope } = command;
  if ('text' in answer && isBlank(answer.text) && !command.isEnter) return 'empty_decision';
  if ('text' in answer && !isOneLine(answer.text)) return 'answer_invalid';
  if (words !== undefined && !('choice' in answer && answer.choice === 'deny' && !isBlank(words) && isOneLine(words)))
    return 'reason_invalid';
  if (scope && !('choice' in answer && answer.choice === 'allow')) return 'request_invalid';
  const session = draft.run.sessions.find((each) => promptOf(each, promptId));
  const prompt = promptOf(session, promptId);
  if (!session || !prompt) return 'decision_stale';
  if (isFrozen(session)) return 'delivery_uncertain';
  if (session.status !== 'running') return 'agent_stopping';
  const { offer, typedOverBy } = prompt;
  const refused = slotRefusal(draft, session) ?? (typedOverBy ? 'typed_at_terminal' : undefined);
  if (refused) return refused;
  const meant = meantBy(answer, prompt);
  if (typeof meant === 'string') return meant;
  const choice = 'choice' in meant ? meant.choice : undefined;
  const isUnread = prompt.cut && choice !== 'deny' && !wasShownWhole;
  const notOffered = offerRefusal(offer, meant) ?? (isUnread ? 'request_cut' : undefined);
  if (notOffered) return notOffered;
  const notCounted = (scope && rememberRefusal(session, prompt, scope)) ?? quorumRefusal(prompt, choice, actor);
  if (notCounted) return notCounted;

  if (choice === 'allow' && !approve(draft, session, prompt, actor)) return undefined;
  if (scope) remember(draft, session, prompt, scope, actor);
  draft.add({
    type: 'DecisionMade',
    data: {
      agentId: session.agent.agentId,
      promptId,
      deliveryId: nextDeliveryId(draft),
      // Only the agent knows what typed text or an option means, so neither is read as allow or deny.
      decision: choice ?? 'ask',
      by: 'human',
      rule: null,
      reason: !choice && offer.denyOnly ? 'typed_over_policy_deny' : 'decision_selected',
      actor,
      ...('options' in meant && { options: meant.options }),
    },
  });
  if (scope) releaseRememberedPrompts(draft);
  return undefined;
}

/** At a menu with no text field, text that is the label of a listed option chooses that option. */
function meantBy(given: GivenAnswer, { menu, offer }: Prompt): Answer | RefusalCode {
  if ('choice' in given || ('text' in given && (!menu || offer.takesText))) return given;
  if (!menu) return 'unsupported_decision';
  const options =
    'text' in given ? chooseFrom({ ...menu, hasMore: false }, [given.text]) : chooseFrom(menu, given.options);
  if (!options) return 'option_invalid';
  const choice = meaningOf(menu, options);
  return choice ? { choice } : { options };
}

function offerRefusal(offer: Offer, answer: Answer): Refused {
  if ('choice' in answer) return offer.decisions.includes(answer.choice) ? undefined : 'unsupported_decision';
  if (isDenyOnly(offer)) return 'deny_only';
  return 'options' in answer || offer.takesText ? undefined : 'unsupported_decision';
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
