import { type Fold, runProjections } from '#archive/fold';
import type { Projection } from '#domain/projections/projection';
import type { UnreadableRun } from '#domain/projections/views/run-listing';
import { decodeEvent, isTooNew } from '#domain/run/model/envelope';
import { type ChainEnd, JournalDamaged, type JournalReader, readVerified, type StoredEvent } from '#journal';
import type { TableWriter } from './index-table.js';

/** One run on its way from the journal into the index. That of a live run is kept, and goes on where it stopped. */
export class RunReading {
  fold: Fold | undefined;
  problem: UnreadableRun | undefined;
  /** The journal's chain does not pass through an event that was read before. */
  hasDiverged = false;
  /** How far it had come when it was last saved. */
  savedSeq = 0;

  constructor(
    readonly runId: string,
    readonly writers: readonly TableWriter[],
  ) {}

  get seq(): number {
    return this.fold?.last.seq ?? 0;
  }

  /** Reads the next page, on the way to the event `head`. It throws only if the store does not answer. */
  async readPage(journal: JournalReader, head: number, indexed: ChainEnd): Promise<void> {
    const { runId, seq } = this;
    const progress: Projection = {
      handle: (event, _before, run) => {
        this.fold = { run, last: { seq: event.seq, hash: event.hash } };
        if (event.seq === indexed.seq && event.hash !== indexed.hash) this.hasDiverged = true;
      },
    };
    let page;
    try {
      page = (await readVerified(journal, runId, this.fold?.last).next()).value as readonly StoredEvent[] | undefined;
      if (!page && seq < head) throw new JournalDamaged('journal_gap', runId, seq + 1);
      await runProjections({ pages: [page ?? []], decode: decodeEvent }, [...this.writers, progress], this.fold);
    } catch (error) {
      if (!page && !(error instanceof JournalDamaged)) throw error;
      if (!page && seq > 0)
        this.hasDiverged ||= (await journal.read(runId, seq, 1).catch(() => []))[0]?.hash !== this.fold?.last.hash;
      const damage =
        error instanceof JournalDamaged ? error : new JournalDamaged('journal_unreadable', runId, this.seq + 1);
      this.problem = isTooNew(error)
        ? { runId, code: 'journal_too_new', message: error.message }
        : { runId, code: 'journal_damaged', message: damage.message };
    }
  }
}
