import type { CommandOf, Refused } from '../model/commands.js';
import { type DecisionDraft, keyboardOf } from '../evolve/decision-draft.js';
import type { Session } from '../model/state.js';
import { closeHandRequest, holdHand, holdsHand, freeHand } from './hand.js';

const HAND_REQUEST_LIFE_MS = 30_000;

/** A hand is never taken from its holder, who is asked instead. A free one is simply taken. */
export function requestHand(draft: DecisionDraft, session: Session, command: CommandOf<'RequestHand'>): Refused {
  const { actor, agentId } = command;
  const { hand } = session;
  if (!hand || holdsHand(session, actor)) return holdHand(draft, session, command);
  if (hand.request) return hand.request.by.connection === actor.connection ? undefined : 'hand_requested';
  draft.add({ type: 'HandRequested', data: { agentId, actor, lapsesAt: draft.now + HAND_REQUEST_LIFE_MS } });
  return undefined;
}

/** Both events are one commit, so the policy gets no turn between the two holders. */
export function handOver(
  draft: DecisionDraft,
  session: Session,
  { actor, agentId, to }: CommandOf<'GrantHand'>,
): Refused {
  if (!holdsHand(session, actor)) return 'not_holder';
  const requester = session.hand?.request?.by;
  if (requester?.connection !== to) return 'hand_not_requested';
  if (keyboardOf(draft, session).writing) return 'decision_in_flight';
  freeHand(draft, session, 'granted');
  return holdHand(draft, draft.latest(session), { actor: requester, agentId });
}

export function declineHand(draft: DecisionDraft, session: Session, { actor }: CommandOf<'DeclineHand'>): Refused {
  if (!holdsHand(session, actor)) return 'not_holder';
  if (!session.hand?.request) return 'hand_not_requested';
  closeHandRequest(draft, session, 'declined', actor);
  return undefined;
}
