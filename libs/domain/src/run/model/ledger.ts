import type { RunEvent } from './events.js';
import { type Finding, notWritten } from './finding.js';

/** The runner's log of writes is not synced, so a missing entry proves something only in the same file and boot. */
export interface LedgerIdentity {
  readonly id: string;
  readonly boot: string;
}

/** An entry with no finding is the attempt, logged before any byte goes out. */
export interface LedgerEntry {
  readonly deliveryId: string;
  readonly at: number;
  readonly finding?: Finding;
}

/** Whether a delivery can take its number, and so its entries in the ledger, from this event. */
export function beginsDelivery({ type }: Pick<RunEvent, 'type'>): boolean {
  return type === 'DecisionMade' || type === 'LineAccepted';
}

/** What a delivery's entries prove, given the ledger that was journaled at its launch and the current one. */
export function findingFromLedger(
  entries: readonly LedgerEntry[],
  journaled: LedgerIdentity,
  current: LedgerIdentity | undefined,
): Finding {
  const finding = entries.find((entry) => entry.finding)?.finding;
  if (finding) return finding;
  if (entries.length > 0) return { verdict: 'unknown', reason: 'attempt_without_result' };
  if (current?.id !== journaled.id) return { verdict: 'unknown', reason: 'other_ledger' };
  if (current.boot !== journaled.boot) return { verdict: 'unknown', reason: 'other_boot' };
  return notWritten('absent_from_ledger');
}
