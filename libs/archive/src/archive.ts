import { decodeEvent, type Envelope } from '#domain/run/envelope';
import { replay } from '#domain/run/evolve';
import type { Run } from '#domain/run/state';
import type { LedgerEntry } from '#domain/writes/ledger';
import { GENESIS_HASH, JournalDamaged, link, type StoredEvent } from '#journal';
import { ArchiveError } from './errors.js';

/** What the runner keeps of one run, beside the journal. */
export interface RunFiles {
  recording(name: string): Promise<Buffer | 'expired' | 'missing'>;
  /** The runner's entries for one delivery, or for all. */
  ledger(deliveryId?: string): AsyncIterable<LedgerEntry>;
}

/** All that is kept of one run, whether in a data folder or in one exported file. Reading it changes nothing. */
export interface Archive extends RunFiles {
  readonly runId: string;
  /** As they are stored, unchecked. Throws if the store itself shows that some are missing at the end. */
  events(): AsyncIterable<readonly StoredEvent[]>;
  /** How many events there are, if that can be told without reading them. */
  readonly size: number | undefined;
}

export type Visit = (event: Envelope, before: Run | undefined, after: Run) => void;

/** Folds a run, checking its chain. It ends before the first event for which `until` holds. */
export async function foldArchive(
  archive: Archive,
  visit: Visit = () => undefined,
  until: (event: Envelope) => boolean = () => false,
): Promise<Run> {
  let run: Run | undefined;
  let hash = GENESIS_HASH;
  reading: for await (const page of archive.events()) {
    for (const stored of page) {
      const seq = (run?.seq ?? 0) + 1;
      if (stored.seq !== seq) throw new JournalDamaged('journal_gap', archive.runId, seq);
      if (stored.hash !== (hash = link(hash, stored.body)))
        throw new JournalDamaged('journal_broken_link', archive.runId, seq);
      const event = decodeEvent(stored);
      if (until(event)) break reading;
      const before = run;
      run = replay(run, event);
      visit(event, before, run);
    }
  }
  if (!run) throw new ArchiveError('before_the_run', `Run ${archive.runId} had not begun by then.`);
  return run;
}
