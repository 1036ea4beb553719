import { JournalDamaged } from '../port/errors.js';
import type { JournalReader, StoredEvent, StreamHead } from '../port/journal.js';
import { sqliteCode, type Connection, type Statement } from './connection.js';

const HEAD = `name AS stream, (SELECT coalesce(max(seq), 0) FROM events WHERE stream_id = id) AS seq,
  closed_at_seq AS closedAtSeq`;
const HEADS = `SELECT ${HEAD} FROM streams`;
const PAGE_STREAMS = 100;

type EventRow = [seq: number, body: string, hash: string, storedBytes: number];

/** A class, since V8 would put an object literal's instances in the old heap, which made a long read a fifth slower. */
class RowEvent implements StoredEvent {
  readonly seq: number;
  readonly body: string;
  readonly hash: string;

  constructor([seq, body, hash, storedBytes]: EventRow) {
    this.seq = seq;
    this.body = body;
    // The binding reads text only up to a NUL character. An event with more stored behind one must not pass as intact.
    this.hash = Buffer.byteLength(body) + hash.length === storedBytes ? hash : '';
  }
}

/** Reads a journal's SQLite file. Names are bound as bytes, since the binding would end a string at its first NUL. */
export class SqliteReader implements JournalReader {
  private readonly events: Statement<[Buffer, number, number], EventRow>;
  private readonly open: Statement<[], StreamHead>;
  private readonly closedAfter: Statement<[number], StreamHead & { id: number }>;
  private readonly newest: Statement<[number], StreamHead>;
  private readonly named: Statement<[{ prefix: Buffer; limit: number }], StreamHead>;

  constructor(protected readonly db: Connection) {
    this.events = db.prepare(
      `
      SELECT seq, body, hash, octet_length(body) + octet_length(hash) FROM events
      WHERE stream_id = (SELECT id FROM streams WHERE name = CAST(? AS TEXT)) AND seq >= ? ORDER BY seq LIMIT ?`,
      { arrays: true },
    );
    this.open = db.prepare(`${HEADS} INDEXED BY open_streams WHERE closed_at_seq IS NULL ORDER BY id`);
    this.closedAfter = db.prepare(`
      SELECT id, ${HEAD} FROM streams WHERE id > ? AND closed_at_seq IS NOT NULL ORDER BY id LIMIT ${PAGE_STREAMS}`);
    this.newest = db.prepare(`${HEADS} ORDER BY id DESC LIMIT ?`);
    // Unlike LIKE, a range uses the index and needs no escaping. The byte FF sorts after all UTF-8 text.
    this.named = db.prepare(`${HEADS} WHERE id IN (
      SELECT id FROM streams WHERE name >= CAST(@prefix AS TEXT) AND name < @prefix || CAST(x'ff' AS TEXT)
      ORDER BY id DESC LIMIT @limit) ORDER BY id DESC`);
  }

  read(stream: string, fromSeq: number, limit: number): Promise<readonly StoredEvent[]> {
    const page = () => this.events.all(Buffer.from(stream), fromSeq, limit).map((row) => new RowEvent(row));
    return this.whileOpen(page).catch((cause: unknown) => {
      if (sqliteCode(cause) !== 'SQLITE_CORRUPT') throw cause;
      throw new JournalDamaged('journal_unreadable', stream, fromSeq, { cause });
    });
  }

  openStreams(): Promise<readonly StreamHead[]> {
    return this.whileOpen(() => this.open.all());
  }

  async *closedStreams(): AsyncGenerator<StreamHead> {
    for (let after = 0; ;) {
      const page = await this.whileOpen(() => this.closedAfter.all(after));
      if (page.length === 0) return;
      for (const { id, ...head } of page) {
        after = id;
        yield head;
      }
    }
  }

  findStreams(prefix: string, limit: number): Promise<readonly StreamHead[]> {
    return this.whileOpen(() =>
      prefix === '' ? this.newest.all(limit) : this.named.all({ prefix: Buffer.from(prefix), limit }),
    );
  }

  close(): Promise<void> {
    return new Promise((resolve) => {
      this.db.close();
      resolve();
    });
  }

  protected whileOpen<T>(work: () => T): Promise<T> {
    return new Promise((resolve) => {
      if (!this.db.isOpen) throw new Error('The journal is closed.');
      resolve(work());
    });
  }
}
