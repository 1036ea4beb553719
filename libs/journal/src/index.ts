// The SQLite store is imported by its own path, so that importing this file loads no native module.
export { chain, GENESIS_HASH, link, type ChainEnd } from './chain.js';
export { JournalDamaged, JournalRefused } from './errors.js';
export type { Commit, Journal, JournalReader, Removal, StoredEvent, StreamHead } from './journal.js';
export { MemoryJournal } from './memory-journal.js';
export { readVerified } from './read-verified.js';
