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

/** The finished runs and then the live ones, each oldest first. */
export async function* everyRun(journal: JournalReader): AsyncGenerator<StreamHead> {
  // Asked first, so that a run which ends meanwhile is neither missed nor given twice.
  const live = await journal.openStreams();
  const names = new Set(live.map(({ stream }) => stream));
  for await (const head of journal.closedStreams()) if (!names.has(head.stream)) yield head;
  yield* live;
}
