import { resolve } from 'node:path';
import { JournalRefused } from '../port/errors.js';
import type { Journal, JournalReader, JournalReport } from '../port/journal.js';
import { openForReading } from './file.js';
import { SqliteJournal } from './sqlite-journal.js';

export function open(file: string): Journal {
  return SqliteJournal.open(file);
}

export function openReader(file: string): JournalReader {
  return SqliteJournal.openReadOnly(file);
}

export function inspect(file: string): JournalReport {
  let state = '';
  try {
    openForReading(file).close();
  } catch (error) {
    if (!(error instanceof JournalRefused) || error.code !== 'journal_missing') throw error;
    state = ', not created yet';
  }
  // There is nothing to look up: syncing is set per connection, and `openForWriting` always turns it on.
  return {
    store: 'sqlite',
    syncsBeforeAck: true,
    detail: `SQLite in ${resolve(file)}${state}. It syncs before it acknowledges.`,
  };
}
