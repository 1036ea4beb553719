export const CLAIM_KEPT_MS = 30 * 24 * 3_600_000;

/** The durable record of the notices that went out, by the id of their prompt or alert. A notice is claimed before it is sent, so never sent twice. */
export interface Claims {
  /** A new store begins with the `existing` prompts claimed, since their notices may have been sent already. */
  open(existing: readonly string[]): Promise<void>;
  /** Resolves to true for the first caller only, and not before the claim is durable. */
  claim(id: string, note?: string): Promise<boolean>;
  /** The note that came with a claim. Undefined if there is no such claim. */
  noteOf(id: string): Promise<string | undefined>;
  /** Called periodically, to drop old claims while keeping the store itself from expiring. */
  prune(now: number): Promise<void>;
}
