import { Refusal } from '#domain/refusals';
import { decodeEvent } from '#domain/run/model/envelope';
import { PIN_TRIAL } from '#domain/run/model/plan';
import type { JournalReader, StreamHead } from '#journal';

/** Finds a run by its id, a unique prefix or `last`. */
export async function findRun(journal: JournalReader, name: string): Promise<StreamHead> {
  const wanted = name.trim().toLowerCase();
  if (wanted === 'last') return lastRun(journal);
  const [head, other] = wanted ? await journal.findStreams(wanted, 2) : [];
  if (!head) throw new Refusal('run_unknown');
  if (other) throw new Refusal('run_ambiguous');
  return head;
}

async function lastRun(journal: JournalReader): Promise<StreamHead> {
  for (let limit = 1; ; limit *= 4) {
    const heads = await journal.findStreams('', limit);
    // A run that cannot be read is still the last one, and its reader says what is wrong with it.
    for (const head of heads) if (!(await isAside(journal, head).catch(() => false))) return head;
    if (heads.length < limit) throw new Refusal('run_unknown');
  }
}

/** Nobody started these as work of their own, so nobody means one by `last`. */
async function isAside(journal: JournalReader, { stream }: StreamHead): Promise<boolean> {
  const [first] = (await journal.read(stream, 1, 1)).map(decodeEvent);
  const plan = first?.type === 'RunStarted' ? first.data.plan : undefined;
  return plan?.source === PIN_TRIAL || plan?.submitter !== undefined;
}

/** The finished runs and then the live ones, each oldest first. */
export async function* everyRun(journal: JournalReader): AsyncGenerator<StreamHead> {
  // Asked first, so that a run which ends meanwhile is neither missed nor given twice.
  const live = await journal.openStreams();
  const names = new Set(live.map(({ stream }) => stream));
  for await (const head of journal.closedStreams()) if (!names.has(head.stream)) yield head;
  yield* live;
}
