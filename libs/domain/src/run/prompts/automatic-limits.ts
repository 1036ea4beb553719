import { repeatWindowMs } from '../../policy/policy.js';
import type { Session } from '../model/state.js';
import type { Reason } from '../../reasons.js';

const MINUTE_MS = 60_000;

/** Why the policy must leave to a person a prompt that it would otherwise answer. */
export function sessionReasonToAsk(session: Session, signature: string, now: number): Reason | undefined {
  const { maxConsecutive, perMinute } = session.policy.limits;
  if (maxConsecutive > 0 && session.automaticInARow >= maxConsecutive) return 'consecutive_auto_limit';
  if (perMinute > 0 && session.automaticAt.filter((at) => at > now - MINUTE_MS).length >= perMinute) {
    return 'rate_limit_exceeded';
  }
  if (session.hand?.mode === 'hold') return 'operator_attached';
  return isRepeat(session, signature, now) ? 'repeat_after_delivery' : undefined;
}

function isRepeat(session: Session, signature: string, now: number): boolean {
  if (session.delivery?.answers?.signature === signature) return true;
  if (session.uncertainDeliveries.some(({ delivery }) => delivery.answers?.signature === signature)) return true;
  const since = now - repeatWindowMs(session.policy);
  return session.answered.some((answer) => answer.signature === signature && answer.at > since);
}
