export const CLAIM_KEPT_MS = 30 * 24 * 3_600_000;

/** The durable record of which prompts have been told. A notice is claimed before it is sent, so never sent twice. */
export interface Claims {
  /** A store that does not exist yet begins with these claimed, since nothing says that they were not told. */
  open(existing: readonly string[]): Promise<void>;
  /** True for one caller only for as long as a claim is kept, and only once that is durable. */
  claim(promptId: string): Promise<boolean>;
  /** Called now and then, so that the store lasts and its old claims do not. */
  prune(now: number): Promise<void>;
}
