import { join } from 'node:path';
import Database from 'better-sqlite3';

/** Makes every append to the real journal fail, by holding its write lock. Returns what mends it. */
export function blockJournal({ data }) {
  const database = new Database(join(data, 'journal.sqlite'));
  database.exec('BEGIN IMMEDIATE');
  return () => database.close();
}
