import { everyRun, findRun } from '#archive/find-run';
import { type Fold, runProjections } from '#archive/fold';
import { SettledDecisions } from '#domain/projections/audit/settled-decisions';
import { AuditTrail } from '#domain/projections/audit-trail';
import type { AuditEntry } from '#domain/projections/audit/entry';
import { pipe } from '#domain/projections/projection';
import { decodeEvent, isTooNew } from '#domain/run/model/envelope';
import { JournalDamaged, type JournalReader, readVerified, type StoredEvent, type StreamHead } from '#journal';
import { isJournalUrl } from '#journal/open';
import { journalOf, openReader } from '../../client/journal.js';
import type { Settings } from '../../client/settings.js';
import type { Issue, Source, Verified } from './source.js';

/** Belay's own journal: one run, or the finished runs and then the live ones, each oldest first. */
export class JournalSource implements Source {
  private constructor(
    readonly path: string,
    private readonly reader: JournalReader,
    private readonly only: StreamHead | undefined,
  ) {}

  static async open(settings: Settings, run: string | undefined): Promise<JournalSource> {
    const where = await journalOf(settings);
    const reader = await openReader(settings);
    const path = isJournalUrl(where) ? where.replace(/\/\/.*@/, '//').replace(/\?.*/, '') : where;
    return new JournalSource(path, reader, run === undefined ? undefined : await findRun(reader, run));
  }

  get inOrder(): boolean {
    return this.only !== undefined;
  }

  async *entries(report: (issue: Issue) => void): AsyncGenerator<readonly AuditEntry[]> {
    for await (const head of this.runs()) {
      const entries = new SettledDecisions();
      const trail = pipe(new AuditTrail(), (entry) => entries.add(entry));
      let fold: Fold | undefined;
      let line = 0;
      const decode = (stored: StoredEvent) => ((line = stored.seq), decodeEvent(stored));
      try {
        for await (const page of this.intact(head, report)) {
          fold = await runProjections({ pages: [page], decode }, [trail], fold);
          yield entries.takeSettled();
        }
      } catch (error) {
        if (!isTooNew(error)) throw error;
        report({ run_id: head.stream, line, message: error.message });
      }
      yield entries.takeAll();
    }
  }

  async verify(report: (issue: Issue) => void): Promise<Verified> {
    let [total, runs, valid] = [0, 0, 0];
    for await (const head of this.runs()) {
      let intact = 0;
      for await (const page of this.intact(head, report)) intact += page.length;
      runs++;
      valid += intact;
      total += Math.max(intact, head.seq, head.closedAtSeq ?? 0);
    }
    return { total_lines: total, total_runs: runs, valid_lines: valid, notes: [] };
  }

  close(): Promise<void> {
    return this.reader.close();
  }

  private runs(): AsyncIterable<StreamHead> | Iterable<StreamHead> {
    return this.only ? [this.only] : everyRun(this.reader);
  }

  private async *intact(head: StreamHead, report: (issue: Issue) => void): AsyncGenerator<readonly StoredEvent[]> {
    const { stream, seq, closedAtSeq } = head;
    let read = 0;
    try {
      for await (const page of readVerified(this.reader, stream)) {
        read += page.length;
        yield page;
      }
      // A run that was pruned meanwhile is gone, not damaged.
      if (read < Math.max(seq, closedAtSeq ?? 1) && (await this.reader.findStreams(stream, 1)).length > 0) {
        throw new JournalDamaged('journal_gap', stream, read + 1);
      }
    } catch (error) {
      if (!(error instanceof JournalDamaged)) throw error;
      report({ run_id: stream, line: error.seq, message: error.message });
    }
  }
}
