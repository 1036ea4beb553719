import { decodeEvent, type Envelope } from '#domain/run/model/envelope';
import { GENESIS_HASH, JournalDamaged, link, type StoredEvent } from '#journal';
import { ArchiveError } from './errors.js';

/** Gives a function that decodes a run's events from the first on, and throws at one that breaks the hash chain. */
export function checkedReader(runId: string): (stored: StoredEvent) => Envelope {
  let [seq, hash] = [0, GENESIS_HASH];
  return (stored) => {
    if (stored.seq !== ++seq) throw new JournalDamaged('journal_gap', runId, seq);
    if (stored.hash !== (hash = link(hash, stored.body))) throw new JournalDamaged('journal_broken_link', runId, seq);
    const event = decodeEvent(stored);
    if (event.runId === runId && event.seq === seq) return event;
    throw new ArchiveError(
      'event_misplaced',
      `Event ${seq} of run ${runId} belongs to another run, or to another place in this one. Get a sound copy of the run.`,
    );
  };
}
