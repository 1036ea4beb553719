import { hash } from 'node:crypto';
import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Refusal } from '#domain/refusals';
import { Connection } from '#journal/sqlite/connection';
import { describeError, ignoringErrors } from '#platform/errors';
import type { Log } from '#platform/log';

const BUSY_MS = 10_000;
/** After this many failures in a row it is not the file that is at fault but its disk, and memory takes its place. */
const FAILURES_MAX = 2;

/** The index was thrown away, so whatever was under way must begin again. */
class IndexDiscarded extends Error {}

/**
 * A database that holds nothing of its own, so the cure for any trouble is a new one. It has no write-ahead log, whose
 * files would outlive it if it were deleted while in use.
 */
export class IndexFile {
  private open: { readonly db: Connection; readonly inode: number | undefined } | undefined;
  private failures = 0;
  private closings = 0;

  constructor(
    private path: string | undefined,
    private readonly schema: string,
    private readonly log: Log,
  ) {}

  /** Runs `work` again from its start if the file turns out to be corrupt, or is deleted meanwhile. */
  async retrying<Result>(work: () => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        const { closings } = this;
        const result = await work();
        // Other work, under way at the same time, may have been the one to notice.
        if (closings !== this.closings) continue;
        this.failures = 0;
        return result;
      } catch (error) {
        if (!(error instanceof IndexDiscarded)) throw error;
      }
    }
  }

  use<Result>(work: (db: Connection) => Result): Result {
    if (this.open && this.open.inode !== this.inode()) {
      this.close();
      throw new IndexDiscarded();
    }
    try {
      return work(this.open?.db ?? this.connect());
    } catch (error) {
      if (describeError(error).includes('database is locked')) throw new Refusal('index_unavailable');
      throw error instanceof Refusal || this.path === undefined ? error : this.discard(this.path, error);
    }
  }

  close(): void {
    this.open?.db.close();
    this.open = undefined;
    this.closings++;
  }

  private inode(): number | undefined {
    const { path } = this;
    return path === undefined ? undefined : ignoringErrors(() => statSync(path).ino);
  }

  private connect(): Connection {
    if (this.path !== undefined && this.inode() === undefined) {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      writeFileSync(this.path, '', { flag: 'a', mode: 0o600 });
    }
    const inode = this.inode();
    const db = new Connection(this.path, { timeout: BUSY_MS });
    this.open = { db, inode };
    db.exec('PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32000');
    const version = parseInt(hash('sha256', this.schema).slice(0, 7), 16);
    const found = () => db.prepare<[], { user_version: number }>('PRAGMA user_version').get()?.user_version;
    if (found() === 0)
      db.transaction(() => {
        if (found() === 0) db.exec(`${this.schema}; PRAGMA user_version = ${version}`);
      });
    if (found() !== version) throw new Error('another version of Belay made it');
    return db;
  }

  private discard(path: string, cause: unknown): IndexDiscarded {
    // Another process may have replaced it already.
    const isSame = this.open === undefined || this.open.inode === this.inode();
    this.close();
    if (isSame) for (const file of [`${path}-journal`, path]) ignoringErrors(() => rmSync(file));
    const error = describeError(cause);
    if (++this.failures <= FAILURES_MAX) this.log.info(`The index ${path} is built again`, { error });
    else {
      this.log.warn(`The index ${path} cannot be written, so it is built in memory`, { error });
      this.path = undefined;
    }
    return new IndexDiscarded();
  }
}
