import { type Fold, foldRun } from '#archive/fold';
import type { JournalReader, StreamHead } from '#journal';

/** A run with fewer unread events than this is left until its takeover, which reads them quickly enough. */
const BEHIND_EVENTS_MAX = 100;

/** Keeps a fold of other supervisors' runs, so that taking over a long run does not read it from its start. */
export class StandbyCache {
  private readonly folds = new Map<string, Fold>();
  private isReading = false;

  constructor(private readonly journal: JournalReader) {}

  /** One run at a time, so that it never competes much with decisions. */
  async follow(heads: readonly StreamHead[]): Promise<void> {
    if (this.isReading) return;
    this.isReading = true;
    const followed = new Set(heads.map(({ stream }) => stream));
    for (const runId of this.folds.keys()) if (!followed.has(runId)) this.folds.delete(runId);
    for (const { stream, seq } of heads) {
      const known = this.folds.get(stream);
      if (seq - (known?.last.seq ?? 0) < BEHIND_EVENTS_MAX) continue;
      // A run that cannot be read is skipped here. Its takeover meets the same fault, and reports it.
      await foldRun(this.journal, stream, known, [
        { handle: ({ seq, hash }, _, run) => void this.folds.set(stream, { run, last: { seq, hash } }) },
      ]).catch(() => undefined);
    }
    this.isReading = false;
  }

  take(runId: string): Fold | undefined {
    const fold = this.folds.get(runId);
    this.folds.delete(runId);
    return fold;
  }
}
