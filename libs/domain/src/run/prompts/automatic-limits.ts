import { repeatWindowMs } from '../../policy/policy.js';
import { actionOf, type Prompt, type Session } from '../model/state.js';
import type { Reason } from '../../reasons.js';

const MINUTE_MS = 60_000;

type JudgedPrompt = Pick<Prompt, 'signature' | 'held' | 'actionId' | 'evaluation'>;

/** Why the policy must leave to a person a prompt that it would otherwise answer. */
export function sessionReasonToAsk(session: Session, prompt: JudgedPrompt, now: number): Reason | undefined {
  const repeatsPerson = prompt.evaluation?.reason === 'already_allowed';
  if (repeatsPerson && !actionOf(session, prompt.actionId)) return 'allowed_call_ended';
  // The limits bound what the policy decides, and not an answer that only repeats a person's.
  const limit = repeatsPerson ? undefined : limitReached(session, now);
  if (limit) return limit;
  if (session.hand?.mode === 'hold' && !isVeto(prompt)) return 'operator_attached';
  // A tool call is reported once, so its prompt cannot be an earlier dialog that is still on the screen.
  const mayBeRepeat = !prompt.held && prompt.actionId === null;
  return mayBeRepeat && isRepeat(session, prompt.signature, now) ? 'repeat_after_delivery' : undefined;
}

/** The policy's denial of a held call. It presses no key, so it stands even while a person holds the terminal. */
export function isVeto({ held, evaluation }: Pick<Prompt, 'held' | 'evaluation'>): boolean {
  return held && evaluation?.action === 'deny';
}

function limitReached({ policy, automaticInARow, automaticAt }: Session, now: number): Reason | undefined {
  const { maxConsecutive, perMinute } = policy.limits;
  if (maxConsecutive > 0 && automaticInARow >= maxConsecutive) return 'consecutive_auto_limit';
  const isTooFast = perMinute > 0 && automaticAt.filter((at) => at > now - MINUTE_MS).length >= perMinute;
  return isTooFast ? 'rate_limit_exceeded' : undefined;
}

function isRepeat(session: Session, signature: string, now: number): boolean {
  if (session.delivery?.answers?.signature === signature) return true;
  if (session.uncertainDeliveries.some(({ delivery }) => delivery.answers?.signature === signature)) return true;
  const since = now - repeatWindowMs(session.policy);
  return session.answered.some((answer) => answer.signature === signature && answer.at > since);
}
