import { seqOfDelivery } from '#domain/ids';
import type { LedgerEntry } from '#domain/run/model/ledger';
import type { RunFiles } from './archive.js';

const VERDICTS: readonly unknown[] = ['written', 'not_written', 'partial', 'unknown'];

/** The ledger has no hash, so a line may hold anything. An entry with no usable time is kept, with `at` as NaN. */
export function ledgerEntryIn(value: unknown): LedgerEntry | undefined {
  const { deliveryId, at, finding } = Object(value) as Record<string, unknown>;
  const { verdict, reason = '' } = Object(finding) as Record<string, unknown>;
  const isSound = finding === undefined || (VERDICTS.includes(verdict) && typeof reason === 'string');
  if (typeof deliveryId !== 'string' || !isSound) return undefined;
  return { ...(value as LedgerEntry), at: typeof at === 'number' ? new Date(at).getTime() : NaN };
}

/** The `seq` of the event that began an entry's delivery, which is the end of the delivery's id. */
export function seqOfEntry({ deliveryId }: LedgerEntry): number {
  return seqOfDelivery(deliveryId);
}

/**
 * The last event that the ledger knows of. A delivery is journaled before the runner is ordered to write it, so the events that
 * are read after this reach at least as far, in a live run too.
 */
export async function lastSeqInLedger(files: RunFiles): Promise<number> {
  let last = 0;
  for await (const entry of files.ledger()) last = Math.max(last, seqOfEntry(entry));
  return last;
}
