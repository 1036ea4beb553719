import type { CensusEntry } from '#contracts/messages/runner';
import { Refusal } from '#domain/refusals';
import { decodeEvent } from '#domain/run/model/envelope';
import { beginsDelivery } from '#domain/run/model/ledger';
import type { Run } from '#domain/run/model/state';
import type { StoredEvent } from '#journal';
import { logFailure } from '#platform/retry';
import type { SupervisorPorts } from '../ports/supervisor-ports.js';

/**
 * The last event that the run's runner has seen, if the journal no longer has it. A chain that was cut, or restored
 * from an older copy, is sound in itself, so only the runner can show that. Refuses if the journal cannot be read.
 */
export async function findLostSeq(
  run: Run,
  census: readonly CensusEntry[],
  { journal, runners, log }: Pick<SupervisorPorts, 'journal' | 'runners' | 'log'>,
): Promise<number | undefined> {
  const hosted = census.find(({ runId }) => runId === run.id);
  // A runner of Belay 0.1.0 does not answer this.
  const fromLedger = () =>
    runners
      .client(run.runnerId)
      .lastSeen({ runId: run.id })
      .catch(logFailure(log, `Reading the ledger of ${run.id}`));
  const { head, deliverySeq = 0 } = (hosted?.head ? hosted : await fromLedger()) ?? {};

  const lacks = async (seq: number, isThatEvent: (stored: StoredEvent) => boolean) => {
    const [stored] = await journal.read(run.id, seq, 1).catch(() => []);
    // An event that the run was folded from is there, so this reading failed, or came from a node that is behind.
    if (!stored && seq <= run.seq) throw new Refusal('audit_unavailable');
    return !stored || !isThatEvent(stored);
  };
  const headSeq = head?.seq ?? 0;
  const isCut =
    (head !== undefined && (await lacks(headSeq, ({ hash }) => hash === head.hash))) ||
    (deliverySeq > headSeq && (await lacks(deliverySeq, (stored) => beginsDelivery(decodeEvent(stored)))));
  return isCut ? Math.max(headSeq, deliverySeq) : undefined;
}
