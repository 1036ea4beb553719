/** A small text that several processes read and change. */
export interface SharedDocument {
  read(): Promise<string | undefined>;
  /** No other change comes between the text that `edit` gets and the one that it gives. It may be called again. */
  change(edit: (text: string | undefined) => string): Promise<void>;
}
