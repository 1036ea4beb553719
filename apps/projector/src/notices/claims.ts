/** The durable record of which prompts have been told. A notice is claimed before it is sent, so never sent twice. */
export interface Claims {
  /** A store that does not exist yet begins with these claimed, since nothing says that they were not told. */
  open(alreadyThere: readonly string[]): Promise<void>;
  /** True for one caller only, ever, and only once that is durable. */
  claim(promptId: string): Promise<boolean>;
  /** Removes the claims that were made before this time, but for those that are still needed. */
  forget(before: number, isNeeded: (promptId: string) => boolean): Promise<void>;
}
