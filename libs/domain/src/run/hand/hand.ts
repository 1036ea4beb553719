import type { Actor } from '../../actor.js';
import type { CommandOf, Refused } from '../model/commands.js';
import { type DecisionDraft, keyboardOf, type SupervisedRun } from '../evolve/decision-draft.js';
import type { DataOf, HandReleaseReason } from '../model/events.js';
import { dialogOf, isFrozen, type Session, sessionOf } from '../model/state.js';
import { awaitingPolicy, escalateToPerson } from '../prompts/prompts.js';
import { slotRefusal } from '../deliveries/write-slot.js';
import { isDenyOnly } from '../prompts/answerable.js';
import { isVeto } from '../prompts/automatic-limits.js';
import { hasQuorumRules } from '../../policy/approvals-needed.js';

// The hand is the right to type into a session's terminal. One connection has it at a time.

/** Short enough that a hand held through a gateway that has died is free within ten seconds. */
const HAND_LEASE_MS = 7000;
const CHAT_QUIET_MS = 2000;
const DROP_KEYS_MS = 500;

export function holdsHand({ hand }: Session, actor: Actor): boolean {
  return hand?.holder.connection === actor.connection;
}

export function holdHand(
  draft: DecisionDraft,
  session: Session,
  { actor, agentId }: Omit<CommandOf<'HoldHand'>, 'type'>,
): Refused {
  if (session.hand && !holdsHand(session, actor)) return 'hand_held';
  draft.updateKeyboard(session, { renewedAt: draft.now });
  if (session.hand?.mode === 'hold') return undefined;
  draft.add({ type: 'HandTaken', data: { agentId, mode: 'hold', actor } });
  for (const prompt of awaitingPolicy(session))
    if (!isVeto(prompt)) escalateToPerson(draft, session, prompt, 'operator_attached');
  return undefined;
}

export function renewHand(draft: DecisionDraft, session: Session, { actor }: CommandOf<'RenewHand'>): Refused {
  if (!holdsHand(session, actor)) return 'not_holder';
  draft.updateKeyboard(session, { renewedAt: draft.now });
  return undefined;
}

export function releaseHand(draft: DecisionDraft, session: Session, { actor }: CommandOf<'ReleaseHand'>): Refused {
  if (holdsHand(session, actor)) freeHand(draft, session, 'released');
  else if (session.hand?.request?.by.connection === actor.connection)
    closeHandRequest(draft, session, 'withdrawn', actor);
  else return 'not_holder';
  return undefined;
}

export function closeHandRequest(
  draft: DecisionDraft,
  { agent, hand }: Session,
  reason: DataOf<'HandRequestClosed'>['reason'],
  actor?: Actor,
): void {
  if (!hand?.request) return;
  const data = { agentId: agent.agentId, requester: hand.request.by, reason, ...(actor && { actor }) };
  draft.add({ type: 'HandRequestClosed', data });
}

export function freeHand(draft: DecisionDraft, { agent, hand }: Session, reason: HandReleaseReason): void {
  if (hand) draft.add({ type: 'HandReleased', data: { agentId: agent.agentId, holder: hand.holder, reason } });
}

/** When the hand is freed without anyone asking. It is kept for as long as its keys are being written. */
export function handLapsesAt(supervised: SupervisedRun, session: Session): number | undefined {
  const { hand } = session;
  const { writing, typedAt, renewedAt } = keyboardOf(supervised, session);
  if (!hand || writing) return undefined;
  if (hand.mode === 'chat') return Math.max(hand.takenAt, typedAt) + CHAT_QUIET_MS;
  return Math.max(hand.takenAt, renewedAt) + HAND_LEASE_MS;
}

export function typeKeys(draft: DecisionDraft, session: Session, command: CommandOf<'Type'>): Refused {
  const { actor, agentId, keys, chat } = command;
  const takesHand = chat && !session.hand && keys !== 'report';
  if (!takesHand && !holdsHand(session, actor)) return 'not_holder';
  if (isFrozen(session)) return 'delivery_uncertain';
  if (session.status !== 'running') return 'line_unavailable';
  if (takesHand && dropsChatKeys(draft, session)) {
    draft.updateKeyboard(session, { droppedAt: draft.now });
    return 'keys_dropped';
  }
  if (slotRefusal(draft, session)) return 'decision_in_flight';
  const mayAnswer = keys !== 'report' && keys !== 'cancel';
  if (mayAnswer && showsDeniedDialog(session)) return 'keys_denied';
  if (mayAnswer && dialogOf(session)?.approvals) return 'approvals_needed';
  if (takesHand) draft.add({ type: 'HandTaken', data: { agentId, mode: 'chat', actor } });
  draft.updateKeyboard(session, { writing: true });
  return undefined;
}

/** Whether the runner must drop keys at a dialog that the supervisor has not judged yet, or has seen answered. */
export function guardsUnseenDialogs({ hand, policy }: Session): boolean {
  return hand?.mode === 'chat' || hasQuorumRules(policy);
}

/** Any key might allow it. Where Belay knows no key that denies, typing is the only way on, and stays possible. */
function showsDeniedDialog(session: Session): boolean {
  const prompt = dialogOf(session);
  return prompt !== undefined && isDenyOnly(prompt.offer);
}

/** The rest of a sentence must not answer a dialog that just opened, so keys are dropped until the typist pauses. */
function dropsChatKeys(draft: DecisionDraft, session: Session): boolean {
  const prompt = dialogOf(session);
  if (!prompt || prompt.silent || prompt.typedOverBy) return false;
  const since = Math.max(prompt.evaluatedAt, keyboardOf(draft, session).droppedAt);
  return prompt.evaluation?.automatic === true || draft.now < since + DROP_KEYS_MS;
}

export function recordKeysReturned(
  draft: DecisionDraft,
  { agentId, keys, dropped }: CommandOf<'RecordKeysReturned'>,
): void {
  const session = sessionOf(draft.run, agentId);
  if (!session) return;
  const when = dropped ? { droppedAt: draft.now } : keys !== 'report' && { typedAt: draft.now };
  draft.updateKeyboard(session, { writing: false, ...when });
  if (keys === 'typing_with_enter' && session.hand?.mode === 'chat') freeHand(draft, session, 'enter');
}

export function resize({ run }: DecisionDraft, session: Session, { actor }: CommandOf<'Resize'>): Refused {
  const entitled = session.hand?.holder ?? run.startedBy;
  return entitled.connection === actor.connection ? undefined : 'not_holder';
}

export function recordEntry(draft: DecisionDraft, { actor, agentId, entry }: CommandOf<'RecordEntry'>): Refused {
  if (entry !== 'TerminalAttached' && entry !== 'TerminalDetached') return 'unsupported_entry';
  draft.add({ type: entry, data: { agentId, actor } });
  return undefined;
}
