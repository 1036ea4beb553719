import { serviceLog } from '#platform/log';
import { logFailure } from '#platform/retry';
import { spanOf, type Span } from '../port/commit.js';
import type { Commit, Journal, JournalReader, Removal } from '../port/journal.js';
import { sqliteCode, type Connection, type Statement } from './connection.js';
import { openForReading, openForWriting } from './file.js';
import { OpenFiles } from './open-files.js';
import { SqliteReader } from './sqlite-reader.js';

type Outcome = 'appended' | 'conflict';

interface Append {
  readonly stream: string;
  readonly commit: Commit;
  readonly span: Span;
  readonly resolve: (outcome: Outcome) => void;
  readonly reject: (error: unknown) => void;
}

/** A journal in one SQLite file, which the processes of one machine may share. */
export class SqliteJournal extends SqliteReader implements Journal {
  private readonly head: Statement<[string], { id: number; seq: number | null; closedAtSeq: number | null }>;
  private readonly addStream: Statement<[string]>;
  private readonly addEvent: Statement<[number | bigint, number, string, string]>;
  private readonly closeStream: Statement<[number, number | bigint]>;
  private readonly files: OpenFiles;
  private waiting: Append[] = [];

  /** Creates the file if there is none. Throws `JournalRefused`. */
  static open(file: string): SqliteJournal {
    return new SqliteJournal(openForWriting(file), file);
  }

  /** The reader also sees later appends. Throws `JournalRefused`, also when there is no journal yet. */
  static openReadOnly(file: string): JournalReader {
    return new SqliteReader(openForReading(file));
  }

  private constructor(db: Connection, file: string) {
    super(db);
    this.head = db.prepare(
      `SELECT id, (SELECT max(seq) FROM events WHERE stream_id = id) AS seq, closed_at_seq AS closedAtSeq
       FROM streams WHERE name = ?`,
    );
    this.addStream = db.prepare('INSERT INTO streams (name) VALUES (?)');
    this.addEvent = db.prepare('INSERT INTO events (stream_id, seq, body, hash) VALUES (?, ?, ?, ?)');
    this.closeStream = db.prepare('UPDATE streams SET closed_at_seq = ? WHERE id = ? AND closed_at_seq IS NULL');
    this.files = new OpenFiles(file, db);
  }

  append(stream: string, commit: Commit): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      if (!this.db.isOpen) throw new Error('The journal is closed.');
      this.waiting.push({ stream, commit, span: spanOf(commit), resolve, reject });
      // Appends made in the same turn of the event loop share one transaction, and so one sync to disk.
      if (this.waiting.length === 1) setImmediate(() => this.flush());
    });
  }

  remove(stream: string): Promise<Removal> {
    return this.whileOpen(() => {
      this.flush();
      this.files.check();
      return this.db.transaction(() => this.delete(stream));
    });
  }

  checkFiles(): void {
    this.files.check();
  }

  override close(): Promise<void> {
    if (!this.db.isOpen) return Promise.resolve();
    this.flush();
    try {
      // Moves all commits into the main file, even from a log that was removed. SQLite does that only on a real close,
      // which `Connection.close` may put off.
      if (this.files.isLogWhole()) this.db.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
    } catch (error) {
      logFailure(serviceLog('journal'), 'Emptying the write-ahead log')(error);
    }
    this.files.close();
    return super.close();
  }

  private flush(): void {
    const appends = this.waiting;
    if (appends.length === 0) return;
    this.waiting = [];
    try {
      this.files.check();
      const stored = this.db.transaction(() => appends.map((append) => [append, this.store(append)] as const));
      for (const [append, outcome] of stored) append.resolve(outcome);
    } catch (error) {
      // The binding gives every error the same `code`, and a log should tell a full disk from a held lock.
      const code = sqliteCode(error);
      if (code) Object.assign(error as Error, { code });
      for (const append of appends) append.reject(error);
    }
  }

  private delete(stream: string): Removal {
    const head = this.head.get(stream);
    if (!head) return 'unknown';
    if (head.closedAtSeq === null) return 'open';
    this.db.prepare('DELETE FROM events WHERE stream_id = ?').run(head.id);
    this.db.prepare('DELETE FROM streams WHERE id = ?').run(head.id);
    return 'removed';
  }

  private store({ stream, commit, span }: Append): Outcome {
    const head = this.head.get(stream);
    if (span.first !== (head?.seq ?? 0) + 1) return 'conflict';
    const id = head?.id ?? this.addStream.run(stream).lastInsertRowid;
    for (const { seq, body, hash } of commit.events) this.addEvent.run(id, seq, body, hash);
    if (commit.closes) this.closeStream.run(span.last, id);
    return 'appended';
  }
}
