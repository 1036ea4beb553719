import type { FoundRuns, IndexGaps, ListRunsQuery } from '#contracts/messages/search';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import {
  runListing,
  type RunListing,
  searchedText,
  unreadableListing,
  type UnreadableRun,
} from '#domain/projections/views/run-listing';
import type { StreamHead } from '#journal';
import type { Connection } from '#journal/sqlite/connection';
import type { RunReading } from './run-reading.js';

const UNREADABLE_MAX = 100;

/** A run has its row, in the journal's order, before it is read. `head` is the last event that it is known to have. */
export const RUNS_SCHEMA = `
  CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, head INTEGER NOT NULL, closed INTEGER NOT NULL,
    unread INTEGER NOT NULL DEFAULT 1, seq INTEGER NOT NULL DEFAULT 0, hash TEXT NOT NULL DEFAULT '', problem TEXT,
    started_at INTEGER, ended_at INTEGER, outcome TEXT, text TEXT, listing TEXT
  );
  CREATE INDEX unread_runs ON runs (id) WHERE unread;
  CREATE INDEX unreadable_runs ON runs (id) WHERE problem IS NOT NULL;
  CREATE TABLE sweep (at INTEGER NOT NULL);
  INSERT INTO sweep VALUES (0)`;

export interface RunRow {
  readonly id: number;
  readonly name: string;
  readonly head: number;
  readonly closed: 0 | 1;
  readonly unread: 0 | 1;
  /** The last event that the tables hold. */
  readonly seq: number;
  readonly hash: string;
  readonly problem: string | null;
}

export function runRows(db: Connection, condition: string, ...values: (string | number)[]): RunRow[] {
  const sql = `SELECT id, name, head, closed, unread, seq, hash, problem FROM runs WHERE ${condition}`;
  return db.prepare<typeof values, RunRow>(sql).all(...values);
}

/** A store still knows where a run closed when its last events are gone. */
export const lastSeqOf = ({ seq, closedAtSeq }: StreamHead): number => Math.max(seq, closedAtSeq ?? 0);

export function noteHead(db: Connection, head: StreamHead): void {
  db.prepare<[string, number, number]>(
    `INSERT INTO runs (name, head, closed) VALUES (?, ?, ?) ON CONFLICT (name)
     DO UPDATE SET head = max(head, excluded.head), closed = max(closed, excluded.closed), unread = 1
     WHERE excluded.head > head OR excluded.closed > closed`,
  ).run(head.stream, lastSeqOf(head), Number(head.closedAtSeq !== null));
}

export function removeRun(db: Connection, id: number): void {
  db.prepare<[number]>('DELETE FROM runs WHERE id = ?').run(id);
}

/** Empties a run in every table, and keeps its place. */
export function resetRun(
  db: Connection,
  { id, name, head, closed }: Pick<RunRow, 'id' | 'name' | 'head' | 'closed'>,
): void {
  removeRun(db, id);
  db.prepare<unknown[]>('INSERT INTO runs (id, name, head, closed) VALUES (?, ?, ?, ?)').run(id, name, head, closed);
}

export function saveRun(db: Connection, row: RunRow, { fold, problem, seq }: RunReading): void {
  const head = Math.max(row.head, seq);
  const run = fold?.run;
  const listing =
    run && (problem ? { ...unreadableListing(run, problem, row.closed === 1), seq: head } : runListing(run));
  const values = {
    head,
    unread: Number(!problem && seq < head),
    seq,
    hash: fold?.last.hash ?? '',
    problem: problem ? JSON.stringify(problem) : null,
    started_at: run?.startedAt ?? null,
    ended_at: problem ? null : (run?.endedAt ?? null),
    outcome: listing?.outcome ?? null,
    text: run ? folded(searchedText(run)) : null,
    listing: listing ? JSON.stringify(listing) : null,
  };
  const columns = Object.keys(values).map((name) => `${name} = @${name}`);
  db.prepare<[object]>(`UPDATE runs SET ${columns.join()} WHERE id = @id`).run({ ...values, id: row.id });
}

/** The ids from `first` to just before `end`. */
export interface RunRange {
  readonly first: number;
  readonly end: number;
}

export const ALL_RUNS: RunRange = { first: 0, end: Number.MAX_SAFE_INTEGER };

/** The runs that must have been read to answer a query. With no filter, those are only the page's own. */
export function rangeOf(db: Connection, { before, limit, match, outcome, since, until }: ListRunsQuery): RunRange {
  const end = before === undefined ? ALL_RUNS.end : (runRows(db, 'name = ?', before)[0]?.id ?? 0);
  if (match ?? outcome ?? since ?? until) return { first: 0, end };
  const [last] = runRows(
    db,
    'id < ? AND (unread OR listing NOTNULL) ORDER BY id DESC LIMIT 1 OFFSET ?',
    end,
    limit - 1,
  );
  return { first: last?.id ?? 0, end };
}

export function gapsIn(db: Connection, { first, end }: RunRange): IndexGaps {
  const unread = db.prepare<number[], { count: number }>(
    'SELECT count(*) AS count FROM runs WHERE unread AND id >= ? AND id < ?',
  );
  const unreadable = runRows(
    db,
    'problem IS NOT NULL AND id >= ? AND id < ? ORDER BY id DESC LIMIT ?',
    first,
    end,
    UNREADABLE_MAX,
  );
  return {
    unread: unread.get(first, end)?.count ?? 0,
    unreadable: unreadable.map(({ problem }) => JSON.parse(problem ?? '') as UnreadableRun),
  };
}

export function searchRuns(db: Connection, query: ListRunsQuery): Omit<FoundRuns, keyof IndexGaps> {
  const { match = '', outcome = null, since, until, limit } = query;
  const rows = db
    .prepare<[object], { listing: string }>(
      `SELECT listing FROM runs WHERE id < @end AND started_at >= @since AND started_at < @until
       AND outcome = coalesce(@outcome, outcome) AND instr(text, @match) ORDER BY id DESC LIMIT @limit`,
    )
    .all({
      end: rangeOf(db, query).end,
      since: since ? Date.parse(since) : -Infinity,
      until: until ? Date.parse(until) : Infinity,
      outcome,
      match: folded(match),
      limit,
    });
  let bytes = 0;
  const page = rows.filter(
    ({ listing }, index) => (bytes += Buffer.byteLength(listing)) <= REQUEST_BYTES_MAX || index === 0,
  );
  return { runs: page.map(({ listing }) => JSON.parse(listing) as RunListing), isCut: page.length < rows.length };
}

/** The binding would end a text at its first NUL. */
const folded = (text: string) => text.toLowerCase().replaceAll('\0', '\uFFFD');
