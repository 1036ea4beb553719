import type { OutagesEvent } from '#contracts/messages/projector';

const REPORT_EXPIRES_MS = 5000;

/** The runs whose journal has failed, as each supervisor last reported them. */
export class JournalOutages {
  private readonly reports = new Map<string, { readonly runIds: readonly string[]; readonly at: number }>();

  /** Returns all such runs. An old report expires only when another supervisor reports, which may have taken its runs. */
  update({ supervisor, runIds }: OutagesEvent): string[] {
    const at = performance.now();
    this.reports.set(supervisor, { runIds, at });
    for (const [other, report] of this.reports) if (at - report.at > REPORT_EXPIRES_MS) this.reports.delete(other);
    return [...this.reports.values()].flatMap((report) => report.runIds);
  }
}
