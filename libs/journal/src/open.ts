import { JournalRefused } from './port/errors.js';
import type { Journal, JournalReader, JournalReport } from './port/journal.js';

/**
 * `where` is a SQLite file's path, a NATS URL or a KurrentDB connection string. Creates the journal if there is none.
 * Throws `JournalRefused`.
 */
export async function openJournal(where: string): Promise<Journal> {
  return (await storeAt(where)).open(where);
}

/** Writes nothing. Throws `JournalRefused`, with the code `journal_missing` when there is no journal yet. */
export async function openJournalReader(where: string): Promise<JournalReader> {
  return (await storeAt(where)).openReader(where);
}

/** Writes nothing. Throws `JournalRefused` if the journal is unusable, but not if it only has yet to be created. */
export async function inspectJournal(where: string): Promise<JournalReport> {
  return (await storeAt(where)).inspect(where);
}

/** False for the path of a SQLite file. */
export function isJournalUrl(where: string): boolean {
  return where.includes('://');
}

async function storeAt(where: string) {
  if (!isJournalUrl(where)) return import('./sqlite/store.js');
  if (/^(nats|tls):\/\//i.test(where)) return import('./jetstream/store.js');
  if (/^(kurrentdb|esdb)(\+discover)?:\/\//.test(where))
    return import('./kurrent/store.js').catch(explainMissingClient);
  throw new JournalRefused(
    'journal_unusable',
    "The journal's URL names no store that Belay has. Give a file's path, or a nats:// or kurrentdb:// URL.",
  );
}

function explainMissingClient(cause: unknown): never {
  throw new JournalRefused(
    'journal_unusable',
    `The KurrentDB client cannot be loaded: ${(cause as Error).message.split('\n')[0]}. Install ` +
      '@kurrent/kurrentdb-client beside Belay, with "npm install -g" if Belay was installed that way.',
    { cause },
  );
}
