import type { OutagesNews } from '#contracts/messages/projector';

const SILENT_MS = 5000;

/** The runs whose journal has failed, as each supervisor last told it. */
export class JournalOutages {
  private readonly told = new Map<string, { readonly runIds: readonly string[]; readonly at: number }>();

  /** A supervisor's word stands until another is heard well after it, since only then can its runs have been taken over. */
  hear({ supervisor, runIds }: OutagesNews): string[] {
    const at = performance.now();
    this.told.set(supervisor, { runIds, at });
    for (const [other, word] of this.told) if (at - word.at > SILENT_MS) this.told.delete(other);
    return [...this.told.values()].flatMap((word) => word.runIds);
  }
}
