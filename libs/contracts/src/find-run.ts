import { Refusal } from '#domain/refusals';
import type { JournalReader, StreamHead } from '#journal';

/** Finds a run by its id, a unique prefix or `last`. */
export async function findRun(journal: JournalReader, name: string): Promise<StreamHead> {
  const wanted = name.trim().toLowerCase();
  const [head, other] = wanted ? await journal.findStreams(wanted === 'last' ? '' : wanted, 2) : [];
  if (!head) throw new Refusal('run_unknown');
  if (other && wanted !== 'last') throw new Refusal('run_ambiguous');
  return head;
}
