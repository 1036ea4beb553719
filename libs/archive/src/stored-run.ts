import { JournalDamaged, type JournalReader, type StreamHead } from '#journal';
import type { Archive, RunFiles } from './archive.js';

const PAGE_EVENTS = 1000;

/** A run in the journal, with its recordings and its ledger from wherever they are kept. */
export function storedRun(
  journal: Pick<JournalReader, 'read'>,
  { stream: runId, seq, closedAtSeq }: StreamHead,
  files: RunFiles,
): Archive {
  return {
    runId,
    size: seq,
    closed: closedAtSeq !== null,
    recording: (name, from) => files.recording(name, from),
    patch: (sha256) => files.patch(sha256),
    ledger: (deliveryId) => files.ledger(deliveryId),

    async *events() {
      let next = 1;
      for (let page; (page = await journal.read(runId, next, PAGE_EVENTS)).length > 0;) {
        next = (page.at(-1)?.seq ?? next) + 1;
        yield page;
      }
      if (next <= Math.max(seq, closedAtSeq ?? 1)) throw new JournalDamaged('journal_gap', runId, next);
    },
  };
}
