import { chmodSync, existsSync, mkdirSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { JournalRefused } from '../port/errors.js';
import { Connection, sqliteCode } from './connection.js';
import { hidesCommits } from './wal.js';

/** "BLAY" in ASCII. It marks the file as a journal. */
const APPLICATION_ID = 0x424c4159;
const FORMAT_VERSION = 1;
export const PAGE_BYTES = 4096;
/** Waiting for another process's lock blocks the event loop, so an append gives up early and its caller retries. */
const BUSY_MS = 250;
/** Opening waits longer, because services that start together all try to create the file. */
const OPENING_BUSY_MS = 5_000;

const SCHEMA = `
  CREATE TABLE streams (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, closed_at_seq INTEGER) STRICT;
  CREATE INDEX open_streams ON streams (id) WHERE closed_at_seq IS NULL;
  CREATE TABLE events (
    stream_id INTEGER NOT NULL REFERENCES streams (id),
    seq INTEGER NOT NULL,
    body TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (stream_id, seq)
  ) STRICT;
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT_VERSION};
`;

export function openForWriting(path: string): Connection {
  const file = resolve(path);
  return retryWhileBusy(file, () => {
    refuseIfOnlyLogIsLeft(file);
    createIfMissing(file);
    if (inspect(file) === 'blank') chmodSync(file, 0o600);
    const db = new Connection(file, { timeout: OPENING_BUSY_MS });
    try {
      prepareForWriting(db, file);
      return db;
    } catch (error) {
      db.close();
      throw error;
    }
  });
}

export function openForReading(path: string): Connection {
  const file = resolve(path);
  return retryWhileBusy(file, () => {
    refuseIfOnlyLogIsLeft(file);
    if (!existsSync(file) || inspect(file) !== 'journal') {
      throw new JournalRefused('journal_missing', `There is no journal at ${file}. Check the path, or start a run.`);
    }
    return new Connection(file, { readOnly: true, timeout: BUSY_MS });
  });
}

function prepareForWriting(db: Connection, file: string): void {
  const blank = contentOf(db, file) === 'blank';
  if (blank) db.exec(`PRAGMA page_size = ${PAGE_BYTES}`);
  const mode = db.prepare<[], { journal_mode: string }>('PRAGMA journal_mode = WAL').get();
  if (mode?.journal_mode !== 'wal') throw new Error('SQLite cannot keep a write-ahead log there');
  // The default in WAL mode does not sync a commit, and on macOS a plain sync stops at the drive's cache.
  db.exec('PRAGMA synchronous = FULL');
  db.exec('PRAGMA fullfsync = ON');
  // Otherwise a removed run's events stay readable in the file until their space is used again.
  db.exec('PRAGMA secure_delete = ON');
  if (blank) {
    db.transaction(() => {
      if (contentOf(db, file) === 'blank') db.exec(SCHEMA);
    });
    // Moves the schema into the main file, so that it is recognised as a journal even without its write-ahead log.
    db.exec('PRAGMA wal_checkpoint(FULL)');
  }
  db.exec(`PRAGMA busy_timeout = ${BUSY_MS}`);
}

/** SQLite would delete the log, and begin a new database. A database has its first page before its log has any. */
function refuseIfOnlyLogIsLeft(file: string): void {
  const sizeOf = (path: string) => (existsSync(path) ? statSync(path).size : 0);
  const log = `${existsSync(file) ? realpathSync(file) : file}-wal`;
  if (sizeOf(log) === 0 || sizeOf(file) > 0) return;
  throw new JournalRefused(
    'journal_file_damaged',
    `${file} is empty or missing, but its write-ahead log is there, so a journal was lost. Put the file back. ` +
      `Or move ${log} away, and then use \`belay restore\` with a backup, or start afresh.`,
  );
}

/** Created here to make it private. SQLite gives the -wal and -shm files the same permissions. */
function createIfMissing(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    // Never opens an existing file: closing it would release the locks of every connection in this process.
    writeFileSync(file, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

/** Looks through a read-only connection, because merely closing a writable one can change a database. */
function inspect(file: string): 'blank' | 'journal' {
  const stats = statSync(file);
  // SQLite would take a file of one byte for an empty one, and overwrite it.
  if (!stats.isFile() || stats.size === 1) throw notAJournal(file);
  const log = `${realpathSync(file)}-wal`;
  if (hidesCommits(log, PAGE_BYTES)) {
    throw new JournalRefused(
      'journal_file_damaged',
      `${log} is damaged in the middle, and opening the journal would drop the commits after that. Restore the ` +
        'journal and its -wal file from a backup, or move the -wal file away to go on without the newest commits.',
    );
  }
  if (stats.size === 0) return 'blank';
  const db = new Connection(file, { readOnly: true, timeout: OPENING_BUSY_MS });
  try {
    return contentOf(db, file);
  } finally {
    db.close();
  }
}

function contentOf(db: Connection, file: string): 'blank' | 'journal' {
  // One statement, so that another process cannot create the schema between the three reads.
  const { application, version, objects } = db
    .prepare<[], object>(
      `SELECT application_id AS application, user_version AS version, (SELECT count(*) FROM sqlite_schema) AS objects
       FROM pragma_application_id, pragma_user_version`,
    )
    .get() as { application: number; version: number; objects: number };
  if (application === 0 && version === 0 && objects === 0) return 'blank';
  if (application !== APPLICATION_ID) throw notAJournal(file);
  if (version > FORMAT_VERSION) {
    throw new JournalRefused(
      'journal_too_new',
      `${file} is in journal format ${version}, and this Belay knows only format ${FORMAT_VERSION}. Upgrade Belay.`,
    );
  }
  return 'journal';
}

/** SQLite does not wait by itself for a lock where waiting could deadlock, as when two processes switch to WAL. */
function retryWhileBusy(file: string, open: () => Connection): Connection {
  const giveUpAt = performance.now() + OPENING_BUSY_MS;
  for (;;) {
    try {
      return open();
    } catch (error) {
      if (sqliteCode(error) !== 'SQLITE_BUSY' || performance.now() > giveUpAt) throw refusal(file, error);
    }
  }
}

function refusal(file: string, cause: unknown): JournalRefused {
  if (cause instanceof JournalRefused) return cause;
  const code = sqliteCode(cause);
  if (code === 'SQLITE_NOTADB') return notAJournal(file);
  if (code === 'SQLITE_CORRUPT') {
    return new JournalRefused('journal_file_damaged', `${file} is damaged. Restore it from a backup.`, { cause });
  }
  return new JournalRefused(
    'journal_unusable',
    `The journal ${file} cannot be opened: ${(cause as Error).message}. It needs a writable folder on a local disk ` +
      'with free space, and no other program locking it.',
    { cause },
  );
}

function notAJournal(file: string): JournalRefused {
  return new JournalRefused(
    'not_a_journal',
    `${file} is not a Belay journal, so it was left as it is. Move it away, or choose another place for the journal.`,
  );
}
