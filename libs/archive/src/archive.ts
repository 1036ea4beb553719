import type { Projection } from '#domain/projections/projection';
import type { Envelope } from '#domain/run/model/envelope';
import type { Run } from '#domain/run/model/state';
import type { LedgerEntry } from '#domain/run/model/ledger';
import type { StoredEvent } from '#journal';
import { checkedReader } from './checked-reader.js';
import { ArchiveError } from './errors.js';
import { runProjections } from './fold.js';

export type RecordingContent = AsyncIterable<Buffer> | 'expired' | 'missing';

/** What the runner keeps of one run, beside the journal. */
export interface RunFiles {
  /** A recording's file from an offset on, which is read only as far as it is taken. */
  recording(name: string, from: number): Promise<RecordingContent>;
  /** A patch as it is stored, unchecked. Undefined if it is missing. */
  patch(sha256: string): Promise<Buffer | undefined>;
  /** The entries of the runner's write ledger, for one delivery or for all. */
  ledger(deliveryId?: string): AsyncIterable<LedgerEntry>;
}

/** All that is kept of one run, whether in a data folder or in one exported file. Reading it changes nothing. */
export interface Archive extends RunFiles {
  readonly runId: string;
  /** Pages of events as they are stored, unchecked. Throws if the store itself shows that some are missing at the end. */
  events(): AsyncIterable<readonly StoredEvent[]>;
  /** How many events there are, if that can be told without reading them. */
  readonly size: number | undefined;
  /** Its store says that it has ended, so its last event must be sealed. */
  readonly closed: boolean;
}

/** Folds a run and checks its hash chain. It stops before the first event for which `until` holds. */
export async function foldArchive(
  archive: Pick<Archive, 'runId' | 'events'>,
  projections: readonly Projection[] = [],
  until?: (event: Envelope) => boolean,
): Promise<Run> {
  const read = checkedReader(archive.runId);
  const decode = (stored: StoredEvent) => {
    const event = read(stored);
    return until?.(event) ? undefined : event;
  };
  const fold = await runProjections({ pages: archive.events(), decode }, projections);
  if (!fold) throw new ArchiveError('before_the_run', `Run ${archive.runId} had not begun by then.`);
  return fold.run;
}
