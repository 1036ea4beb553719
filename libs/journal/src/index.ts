// Stores are opened through open.ts, so that importing this file loads no native module and no client.
export { chain, GENESIS_HASH, link, type ChainEnd } from './port/chain.js';
export { CommitTooLarge, JournalDamaged, JournalRefused } from './port/errors.js';
export type {
  Commit,
  Journal,
  JournalReader,
  JournalReport,
  Removal,
  StoredEvent,
  StreamHead,
} from './port/journal.js';
export { readVerified } from './read-verified.js';
