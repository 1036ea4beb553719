import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { JournalReader } from '#journal';
import type { Connection } from '#journal/sqlite/connection';
import type { IndexFile } from './index-file.js';
import type { IndexTable } from './index-table.js';
import { RunReading } from './run-reading.js';
import { removeRun, resetRun, type RunRange, type RunRow, runRows, saveRun } from './runs-table.js';

/** About this many share a transaction. */
const BATCH_EVENTS = 10_000;
const BATCH_RUNS = 100;

/** Reads the unread runs into the tables, newest first. Any number of processes may do so at once. */
export class Indexer {
  private readonly readings = new Map<string, RunReading>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly journal: JournalReader,
    private readonly file: IndexFile,
    private readonly tables: readonly IndexTable[],
  ) {}

  /** Resolves to false if there was none to read. */
  readBatch(range: RunRange): Promise<boolean> {
    const batch = this.queue.then(() => this.read(range));
    // SQLite reads without yielding to the event loop.
    this.queue = batch.catch(() => this.readings.clear()).then(() => letOthersRun());
    return batch;
  }

  private async read({ first, end }: RunRange): Promise<boolean> {
    const condition = `unread AND id >= ? AND id < ? ORDER BY id DESC LIMIT ${BATCH_RUNS}`;
    const batch: { reading: RunReading; isPruned: boolean }[] = [];
    let events = 0;
    for (const row of this.file.use((db) => runRows(db, condition, first, end))) {
      const reading =
        this.readings.get(row.name) ??
        new RunReading(
          row.name,
          this.tables.map((table) => table.writer()),
        );
      do {
        events -= reading.seq;
        await reading.readPage(this.journal, row.head, row);
        events += reading.seq;
      } while (reading.seq < row.head && !reading.problem && events < BATCH_EVENTS);
      batch.push({
        reading,
        isPruned: !!reading.problem && (await this.journal.findStreams(row.name, 1)).length === 0,
      });
      if (events >= BATCH_EVENTS) break;
    }
    if (batch.length === 0) return false;
    this.file.use((db) =>
      db.transaction(() => {
        for (const { reading, isPruned } of batch) {
          const [row] = runRows(db, 'name = ?', reading.runId);
          this.readings.delete(reading.runId);
          if (row && isPruned) removeRun(db, row.id);
          else if (row && this.save(db, row, reading)) this.readings.set(reading.runId, reading);
        }
        // Another process may have read one to its end.
        for (const runId of this.readings.keys())
          if (runRows(db, 'name = ? AND (unread OR NOT closed)', runId).length === 0) this.readings.delete(runId);
      }),
    );
    return true;
  }

  /** False if the reading cannot go on. Unless the run is finished, it is then read again from its start. */
  private save(db: Connection, row: RunRow, reading: RunReading): boolean {
    if (row.seq < reading.savedSeq) return false;
    if (reading.hasDiverged || (reading.problem && reading.seq < row.seq)) {
      resetRun(db, row);
      return false;
    }
    for (const writer of reading.writers) writer.save(db, row.id, row.seq);
    if (reading.seq >= row.seq) saveRun(db, row, reading);
    reading.savedSeq = reading.seq;
    return !reading.problem;
  }
}
