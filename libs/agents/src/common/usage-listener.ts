import type { ErrorClass, ModelUsage } from '#domain/run/model/usage';

/** What one reply of a model took. A later one with the same id takes its place. */
export type Spent = ModelUsage & { readonly id: string };

export interface TurnError {
  readonly class: ErrorClass;
  /** The agent's own name for it, or the HTTP status. */
  readonly code: string;
}

/** Receives what an agent spends. Like all that comes over its channel or from its files, any of it may be forged. */
export interface UsageListener {
  spent(replies: readonly Spent[]): void;
  /** A turn has ended on this error, after the agent's own retries. */
  turnFailed(error: TurnError): void;
  /** A request has failed, and the agent may try it again. */
  requestFailed(error: TurnError): void;
}

export const UNKNOWN_MODEL = '(unknown)';

/** Far above any one reply, and low enough that no sum loses a digit. */
const COUNT_MAX = 1e10;

/** A figure that an agent wrote, as a number or as text. Anything else counts as 0. */
export function countIn(value: unknown): number {
  const count = typeof value === 'number' || typeof value === 'string' ? Number(value) : 0;
  return count > 0 ? Math.min(Math.round(count), COUNT_MAX) : 0;
}

export function errorOfStatus(status: unknown): TurnError {
  const code = countIn(status);
  if (code === 408 || code === 429 || code >= 500) return { class: 'transient', code: String(code) };
  if (code >= 401 && code <= 403) return { class: 'account', code: String(code) };
  return { class: code === 404 ? 'model_refused' : 'unknown', code: code ? String(code) : 'unknown' };
}
