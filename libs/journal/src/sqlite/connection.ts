import { pathToFileURL } from 'node:url';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';

/** SQLite's fixed text for SQLITE_CORRUPT. */
const CORRUPT_MESSAGE = 'database disk image is malformed';

export interface Statement<Parameters extends unknown[], Row = never> {
  run(...parameters: Parameters): { lastInsertRowid: number | bigint };
  get(...parameters: Parameters): Row | undefined;
  all(...parameters: Parameters): Row[];
  iterate(...parameters: Parameters): IterableIterator<Row>;
}

/** The name of SQLite's primary result code, such as SQLITE_BUSY, if the error came from SQLite. */
export function sqliteCode(error: unknown): string | undefined {
  const { sqliteCodeName, message } = error as { sqliteCodeName?: string; message?: string };
  // An error from a statement's `all` carries only its message.
  return sqliteCodeName ?? (message === CORRUPT_MESSAGE ? 'SQLITE_CORRUPT' : undefined);
}

/** A connection to an SQLite file. It never creates the file, whose permissions are for the caller to choose. */
export class Connection {
  private readonly db: DatabaseSyncInstance;
  private readonly statements = new Map<string, StatementSyncInstance>();

  /** With no file the database is in memory. `timeout` is how many milliseconds to wait for another connection's lock. */
  constructor(file: string | undefined, { readOnly = false, timeout }: { readOnly?: boolean; timeout: number }) {
    const location = file === undefined ? ':memory:' : new URL(`?mode=${readOnly ? 'ro' : 'rw'}`, pathToFileURL(file));
    this.db = new DatabaseSync(location, { readOnly, timeout });
  }

  get isOpen(): boolean {
    return this.db.isOpen;
  }

  exec(sql: string): void {
    this.db.exec(sql);
  }

  /** With `arrays`, a row is the list of its columns, which is faster to read than an object. */
  prepare<Parameters extends unknown[], Row = never>(sql: string, { arrays = false } = {}): Statement<Parameters, Row> {
    const statement = this.statements.get(sql) ?? this.db.prepare(sql);
    statement.setReturnArrays(arrays);
    this.statements.set(sql, statement);
    return statement;
  }

  /** Takes the write lock first, then commits all of the work or none. */
  transaction<T>(work: () => T): T {
    this.prepare('BEGIN IMMEDIATE').run();
    try {
      const result = work();
      this.prepare('COMMIT').run();
      return result;
    } finally {
      // After some errors SQLite has already rolled back.
      if (this.db.isTransaction) this.db.exec('ROLLBACK');
    }
  }

  /**
   * The binding cannot finalize a statement, so a connection that has prepared one keeps its file open until the
   * garbage collector runs. It holds no transaction by then, and blocks nobody.
   */
  close(): void {
    if (this.db.isOpen) this.db.close();
    this.statements.clear();
  }
}
