import { join } from 'node:path';
import { openDatabase } from './sqlite.js';

/** Makes every append to the real journal fail, by holding its write lock. Returns what mends it. */
export function blockJournal({ data }) {
  const database = openDatabase(join(data, 'journal.sqlite'));
  database.exec('BEGIN IMMEDIATE');
  return () => database.close();
}
