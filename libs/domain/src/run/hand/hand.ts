import type { Actor } from '../../actor.js';
import type { RefusalCode } from '../../refusals.js';
import type { CommandOf } from '../model/commands.js';
import { type Draft, keyboardOf, type Supervision } from '../evolve/decision-draft.js';
import type { DataOf, HandReleaseReason } from '../model/events.js';
import { isFrozen, type Session, sessionOf } from '../model/state.js';
import { awaitsPolicy, handToPerson } from '../prompts/prompts.js';
import { slotRefusal } from '../deliveries/write-slot.js';

/** Short enough that the hand of a dead gateway is free within ten seconds. */
export const HAND_LEASE_MS = 7000;
const CHAT_QUIET_MS = 2000;
const DIALOG_SHIELD_MS = 500;

export function holds({ hand }: Session, actor: Actor): boolean {
  return hand?.holder.connection === actor.connection;
}

export function holdHand(
  draft: Draft,
  session: Session,
  { actor, agentId }: Omit<CommandOf<'HoldHand'>, 'type'>,
): RefusalCode | undefined {
  if (session.hand && !holds(session, actor)) return 'hand_held';
  draft.touchKeyboard(session, { renewedAt: draft.now });
  if (session.hand?.mode === 'hold') return undefined;
  draft.add({ type: 'HandTaken', data: { agentId, mode: 'hold', actor } });
  if (awaitsPolicy(session)) handToPerson(draft, session, 'operator_attached');
  return undefined;
}

export function renewHand(draft: Draft, session: Session, { actor }: CommandOf<'RenewHand'>): RefusalCode | undefined {
  if (!holds(session, actor)) return 'not_holder';
  draft.touchKeyboard(session, { renewedAt: draft.now });
  return undefined;
}

export function releaseHand(
  draft: Draft,
  session: Session,
  { actor }: CommandOf<'ReleaseHand'>,
): RefusalCode | undefined {
  if (holds(session, actor)) letGo(draft, session, 'released');
  else if (session.hand?.request?.by.connection === actor.connection) closeRequest(draft, session, 'withdrawn', actor);
  else return 'not_holder';
  return undefined;
}

export function closeRequest(
  draft: Draft,
  { agent, hand }: Session,
  reason: DataOf<'HandRequestClosed'>['reason'],
  actor?: Actor,
): void {
  if (!hand?.request) return;
  const data = { agentId: agent.agentId, requester: hand.request.by, reason, ...(actor && { actor }) };
  draft.add({ type: 'HandRequestClosed', data });
}

export function letGo(draft: Draft, { agent, hand }: Session, reason: HandReleaseReason): void {
  if (hand) draft.add({ type: 'HandReleased', data: { agentId: agent.agentId, holder: hand.holder, reason } });
}

/** When the hand goes back by itself. It is kept for as long as its keys are being written. */
export function handLapsesAt(supervision: Supervision, session: Session): number | undefined {
  const { hand } = session;
  const { writing, typedAt, renewedAt } = keyboardOf(supervision, session);
  if (!hand || writing) return undefined;
  if (hand.mode === 'chat') return Math.max(hand.takenAt, typedAt) + CHAT_QUIET_MS;
  return Math.max(hand.takenAt, renewedAt) + HAND_LEASE_MS;
}

export function typeKeys(draft: Draft, session: Session, command: CommandOf<'Type'>): RefusalCode | undefined {
  const { actor, agentId, keys, chat } = command;
  const takesHand = chat && !session.hand && keys !== 'report';
  if (!takesHand && !holds(session, actor)) return 'not_holder';
  if (isFrozen(session)) return 'delivery_uncertain';
  if (session.status !== 'running') return 'line_unavailable';
  if (takesHand && isShielded(draft, session)) {
    draft.touchKeyboard(session, { droppedAt: draft.now });
    return 'keys_dropped';
  }
  if (slotRefusal(draft, session)) return 'decision_in_flight';
  if (takesHand) draft.add({ type: 'HandTaken', data: { agentId, mode: 'chat', actor } });
  draft.touchKeyboard(session, { writing: true });
  return undefined;
}

/** A sentence must never answer a dialog, so each dropped key renews the shield until the typist pauses. */
function isShielded(draft: Draft, session: Session): boolean {
  const { prompt } = session;
  if (!prompt || prompt.typedOverBy) return false;
  const since = Math.max(prompt.evaluatedAt, keyboardOf(draft, session).droppedAt);
  return prompt.evaluation?.automatic === true || draft.now < since + DIALOG_SHIELD_MS;
}

export function noteKeysReturned(draft: Draft, { agentId, keys, dropped }: CommandOf<'NoteKeysReturned'>): void {
  const session = sessionOf(draft.run, agentId);
  if (!session) return;
  const when = dropped ? { droppedAt: draft.now } : keys !== 'report' && { typedAt: draft.now };
  draft.touchKeyboard(session, { writing: false, ...when });
  if (keys === 'typing_with_enter' && session.hand?.mode === 'chat') letGo(draft, session, 'enter');
}

export function resize({ run }: Draft, session: Session, { actor }: CommandOf<'Resize'>): RefusalCode | undefined {
  const entitled = session.hand?.holder ?? run.startedBy;
  return entitled.connection === actor.connection ? undefined : 'not_holder';
}

export function recordEntry(
  draft: Draft,
  { actor, agentId, entry }: CommandOf<'RecordEntry'>,
): RefusalCode | undefined {
  if (entry !== 'TerminalAttached' && entry !== 'TerminalDetached') return 'unsupported_entry';
  draft.add({ type: entry, data: { agentId, actor } });
  return undefined;
}
