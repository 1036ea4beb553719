import type { OutagesNews } from '#contracts/messages/projector';

const REPORT_EXPIRES_MS = 5000;

/** The runs whose journal has failed, as each supervisor last told it. */
export class JournalOutages {
  private readonly reports = new Map<string, { readonly runIds: readonly string[]; readonly at: number }>();

  /** A supervisor's word stands until another is heard well after it, since only then can its runs have been taken over. */
  update({ supervisor, runIds }: OutagesNews): string[] {
    const at = performance.now();
    this.reports.set(supervisor, { runIds, at });
    for (const [other, word] of this.reports) if (at - word.at > REPORT_EXPIRES_MS) this.reports.delete(other);
    return [...this.reports.values()].flatMap((report) => report.runIds);
  }
}
