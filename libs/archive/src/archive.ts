import type { Envelope } from '#domain/run/model/envelope';
import { replay } from '#domain/run/evolve/evolve';
import type { Run } from '#domain/run/model/state';
import type { LedgerEntry } from '#domain/run/model/ledger';
import type { StoredEvent } from '#journal';
import { checkedReader } from './checked-reader.js';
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
  /** Its store says that it has ended, so its last event must be sealed. */
  readonly closed: boolean;
}

export type Visit = (event: Envelope, before: Run | undefined, after: Run) => void;

/** Folds a run, checking its chain. It ends before the first event for which `until` holds. */
export async function foldArchive(
  archive: Archive,
  visit: Visit = () => undefined,
  until: (event: Envelope) => boolean = () => false,
): Promise<Run> {
  let run: Run | undefined;
  const read = checkedReader(archive.runId);
  reading: for await (const page of archive.events()) {
    for (const stored of page) {
      const event = read(stored);
      if (until(event)) break reading;
      const before = run;
      run = replay(run, event);
      visit(event, before, run);
    }
  }
  if (!run) throw new ArchiveError('before_the_run', `Run ${archive.runId} had not begun by then.`);
  return run;
}
