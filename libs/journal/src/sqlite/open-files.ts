import { closeSync, constants, openSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { JournalDisplaced } from '../port/errors.js';
import type { Connection } from './connection.js';
import { PAGE_BYTES } from './file.js';
import { holdsFrames } from './wal.js';

/** Longer than any file system rounds its times by. */
const TIME_GRAIN_MS = 2000;

/**
 * The files behind a connection that writes. SQLite goes on writing to a file that was removed, replaced or cut short,
 * and reports success for commits that nobody will ever read, so this looks for itself.
 */
export class OpenFiles {
  private readonly database: string;
  private readonly identities: ReadonlyMap<string, string | undefined>;
  private readonly log: number;
  private databaseBytes = 0;
  private folderChangedAt = 0;

  constructor(
    file: string,
    private readonly db: Connection,
  ) {
    this.database = realpathSync(file);
    const files = [this.database, `${this.database}-wal`, `${this.database}-shm`];
    this.identities = new Map(files.map((each) => [each, identityOf(each)]));
    // Closing a file drops this process's locks on it. That is safe for the log, which SQLite never locks.
    this.log = openSync(`${this.database}-wal`, constants.O_RDONLY | constants.O_NOATIME);
    this.isDatabaseWhole();
  }

  /** Throws `JournalDisplaced` unless a commit made now would be found by whoever opens the journal next. */
  check(): void {
    // Asking for the log's status makes Linux keep finer times for it, which slows each sync. Its folder tells when to.
    const changedAt = statSync(dirname(this.database), { throwIfNoEntry: false })?.ctimeMs ?? NaN;
    if (changedAt !== this.folderChangedAt || Date.now() - changedAt < TIME_GRAIN_MS) {
      for (const [file, identity] of this.identities) {
        if (identityOf(file) !== identity) throw new JournalDisplaced(file, 'removed, moved or replaced');
      }
      this.folderChangedAt = changedAt;
    }
    if (!this.isDatabaseWhole()) throw new JournalDisplaced(this.database, 'cut short or overwritten');
    if (!this.isLogWhole()) throw new JournalDisplaced(`${this.database}-wal`, 'cut short or overwritten');
  }

  /** Looks again before it says no, because another process may have begun the log afresh meanwhile. */
  isLogWhole(): boolean {
    const frames = this.db.prepare<[], { log: number }>('PRAGMA wal_checkpoint(NOOP)');
    const looksWhole = () => holdsFrames(this.log, frames.get()?.log ?? 0, PAGE_BYTES);
    return looksWhole() || looksWhole() || looksWhole();
  }

  close(): void {
    closeSync(this.log);
  }

  /** Only VACUUM makes the file smaller, and then the database has fewer pages too. */
  private isDatabaseWhole(): boolean {
    const bytes = statSync(this.database, { throwIfNoEntry: false })?.size ?? 0;
    if (bytes < this.databaseBytes) {
      const pages = this.db.prepare<[], { page_count: number }>('PRAGMA page_count').get()?.page_count ?? Infinity;
      if (bytes < Math.max(1, pages) * PAGE_BYTES) return false;
    }
    this.databaseBytes = bytes;
    return true;
  }
}

function identityOf(file: string): string | undefined {
  const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.dev}:${stats.ino}`;
}
