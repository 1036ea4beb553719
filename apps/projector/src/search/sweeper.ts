import { decodeEvent } from '#domain/run/model/envelope';
import { JournalDamaged, type JournalReader, readVerified, type StreamHead } from '#journal';
import { ignoringErrors } from '#platform/errors';
import type { IndexFile } from './index-file.js';
import { lastSeqOf, noteHead, removeRun, resetRun, type RunRow, runRows } from './runs-table.js';

/** Runs that begin together may be listed in one order and appear in another, so this many are always looked at. */
const NEWEST_RUNS = 16;
/** How many events that the index already holds each sweep checks again. */
const RECHECKED_EVENTS = 2000;

type KnownHead = [id: number, name: string, head: number, closed: 0 | 1];

/** Finds the runs in which the index differs from the journal, and marks them as unread or removes them. */
export class Sweeper {
  private rechecking: AsyncGenerator<number> | undefined;

  constructor(
    private readonly journal: JournalReader,
    private readonly file: IndexFile,
  ) {}

  /** Compares every run's head. */
  async sweep(): Promise<void> {
    await this.compare('1', () => this.journal.findStreams('', Number.MAX_SAFE_INTEGER));
    for (let events = 0; events < RECHECKED_EVENTS;) {
      const step = await (this.rechecking ??= this.recheck()).next();
      if (step.done) return void (this.rechecking = undefined);
      events += step.value;
    }
  }

  /** Looks only at the runs that are open or new. False if a sweep is needed, since runs have been pruned. */
  async glance(): Promise<boolean> {
    const [oldest] = this.file.use((db) => runRows(db, 'ended_at NOTNULL ORDER BY ended_at LIMIT 1'));
    if (oldest && !(await this.headOf(oldest.name))) return false;
    await this.compare('NOT closed', async (open) => {
      const heads = new Map((await this.newestHeads()).map((head) => [head.stream, head]));
      for (const head of await this.journal.openStreams()) if (!heads.has(head.stream)) heads.set(head.stream, head);
      const ended = await Promise.all(open.filter((name) => !heads.has(name)).map((name) => this.headOf(name)));
      return [...heads.values(), ...ended.filter((head) => !!head)];
    });
    return true;
  }

  async headOf(runId: string): Promise<StreamHead | undefined> {
    return (await this.journal.findStreams(runId, 1)).find(({ stream }) => stream === runId);
  }

  private async newestHeads(limit = NEWEST_RUNS): Promise<readonly StreamHead[]> {
    const heads = await this.journal.findStreams('', limit);
    const last = heads[limit - 1]?.stream;
    const isEnough = last === undefined || this.file.use((db) => runRows(db, 'name = ?', last)).length > 0;
    return isEnough ? heads : this.newestHeads(limit * 4);
  }

  /** The index is read before the journal, so that what another process adds meanwhile is not taken for gone. */
  private async compare(scope: string, list: (names: string[]) => Promise<readonly StreamHead[]>): Promise<void> {
    const sql = `SELECT id, name, head, closed FROM runs WHERE ${scope}`;
    const [db, rows] = this.file.use((db) => [db, db.prepare<[], KnownHead>(sql, { arrays: true }).all()] as const);
    const unmatched = new Map(rows.map((row) => [row[1], row]));
    const changed = (await list([...unmatched.keys()])).flatMap((head) => {
      const known = unmatched.get(head.stream);
      unmatched.delete(head.stream);
      return known?.[2] === lastSeqOf(head) ? [] : { head, known };
    });
    // The differences say nothing of a file that has taken its place.
    if (changed.length + unmatched.size === 0 || !db.isOpen) return;
    this.file.use(() =>
      db.transaction(() => {
        for (const [id] of unmatched.values()) removeRun(db, id);
        for (const { head, known } of changed.reverse()) {
          if (known && known[2] > lastSeqOf(head)) resetRun(db, { id: known[0], name: known[1], head: 0, closed: 0 });
          noteHead(db, head);
        }
      }),
    );
  }

  /** Goes through all runs, newest first, for damage or repairs since they were read. It yields how much it has read. */
  private async *recheck(): AsyncGenerator<number> {
    const next = (end: number) =>
      this.file.use((db) => runRows(db, 'id < ? AND NOT unread ORDER BY id DESC LIMIT 1', end));
    for (let [row] = next(Infinity); row; [row] = next(row.id)) {
      const { name } = row;
      if (yield* this.isUnchanged(row)) continue;
      this.file.use((db) => db.transaction(() => runRows(db, 'name = ?', name).forEach((each) => resetRun(db, each))));
    }
  }

  private async *isUnchanged({ name, seq, hash, problem }: RunRow): AsyncGenerator<number, boolean> {
    let isIntact = seq === 0;
    try {
      for await (const page of readVerified(this.journal, name)) {
        yield page.length;
        isIntact ||= page.some((event) => event.seq === seq && event.hash === hash);
        const next = page.find((event) => event.seq === seq + 1);
        if (next) return isIntact && (problem === null || !ignoringErrors(() => decodeEvent(next)));
      }
    } catch (error) {
      if (!(error instanceof JournalDamaged)) throw error;
    }
    return isIntact;
  }
}
