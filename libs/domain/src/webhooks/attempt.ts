const TRIES_MAX = 6;
const FIRST_PAUSE_MS = 1000;
/** A receiver that asks for a longer pause would hold up all the notices behind this one. */
const PAUSE_MS_MAX = 300_000;

/** How a notice ended for one webhook. `unknown` was sent and got no answer, and `dropped` was never tried. */
export const WEBHOOK_OUTCOMES = ['sent', 'failed', 'unknown', 'dropped'] as const;
export type WebhookOutcome = (typeof WEBHOOK_OUTCOMES)[number];

/** The result of one request. A `cause` is a code and never an error's text, which could quote the URL. */
export type Attempt =
  | {
      readonly result: 'answered';
      readonly status: number;
      readonly retryAfter: string | undefined;
      readonly reason: string | undefined;
    }
  | { readonly result: 'not_connected' | 'unanswered'; readonly cause: string };

export function outcomeOf(attempt: Attempt): WebhookOutcome {
  if (attempt.result === 'answered') return attempt.status >= 200 && attempt.status < 300 ? 'sent' : 'failed';
  return attempt.result === 'unanswered' ? 'unknown' : 'failed';
}

export function describeAttempt(attempt: Attempt): string {
  if (attempt.result !== 'answered')
    return `${attempt.result === 'unanswered' ? 'no answer' : 'no connection'} (${attempt.cause})`;
  const isRedirect = attempt.status >= 300 && attempt.status < 400;
  if (isRedirect) return `HTTP ${attempt.status}, a redirect, which is not followed`;
  return `HTTP ${attempt.status}${attempt.reason === undefined ? '' : ` (${attempt.reason})`}`;
}

/** How long to wait before another try, or undefined for none. An unanswered request may have arrived, so is not retried. */
export function pauseAfter(attempt: Attempt, tries: number, now: number): number | undefined {
  if (tries >= TRIES_MAX) return undefined;
  const backoff = FIRST_PAUSE_MS * 2 ** (tries - 1);
  if (attempt.result !== 'answered') return attempt.result === 'not_connected' ? backoff : undefined;
  const { status, retryAfter = '' } = attempt;
  if (status !== 408 && status !== 429 && status < 500) return undefined;
  const asked = /^\d+(\.\d+)?$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - now;
  const pause = Number.isNaN(asked) ? backoff : Math.max(asked, backoff);
  return pause <= PAUSE_MS_MAX ? pause : undefined;
}
