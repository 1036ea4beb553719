import { closeSync, existsSync, openSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import type { DataFolder } from './data-folder.js';
import { Failure } from './failure.js';

const SQLITE_BUSY = 5;

export type Unlock = () => void;

/** SQLite's file lock, which the kernel drops when its process dies and which no child inherits. */
export function tryLock(data: DataFolder, name: string): Unlock | undefined {
  const file = data.serverFile(`${name}.lock`);
  if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
  const database = new DatabaseSync(file, { timeout: 0 });
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => database.close();
  } catch (error) {
    database.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
}

export function lockOrFail(data: DataFolder, name: string): Unlock {
  const unlock = tryLock(data, name);
  if (unlock) return unlock;
  const server = data.sharedServer();
  const holder = server ? `the server at ${server.url} (process ${server.pid})` : 'another Belay process';
  throw new Failure(
    'data_in_use',
    `The data folder ${data.path} is in use by ${holder}. Use that server, stop it, or choose another folder with --data.`,
  );
}
