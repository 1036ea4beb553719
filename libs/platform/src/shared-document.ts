/** A small text that several processes read and change. */
export interface SharedDocument {
  read(): Promise<string | undefined>;
  /** Replaces the text atomically. `edit` is called again if another process changed the text meanwhile. */
  change(edit: (text: string | undefined) => string): Promise<void>;
}
