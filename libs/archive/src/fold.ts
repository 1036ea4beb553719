import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { Projection } from '#domain/projections/projection';
import { Refusal } from '#domain/refusals';
import { decodeEvent, type Envelope } from '#domain/run/model/envelope';
import { replay } from '#domain/run/evolve/evolve';
import type { Run } from '#domain/run/model/state';
import { type ChainEnd, JournalDamaged, type JournalReader, readVerified } from '#journal';

/** SQLite reads without yielding to the event loop, so after a page this long other work is given a turn. */
const LONG_PAGE_EVENTS = 500;

/** A run as of one event. A later reading can go on from it. */
export interface Fold {
  readonly run: Run;
  readonly last: ChainEnd;
}

export interface EventSource<Stored> {
  readonly pages: AsyncIterable<readonly Stored[]> | Iterable<readonly Stored[]>;
  /** Throws to reject the event, and returns undefined to stop before it. */
  readonly decode: (stored: Stored, before: Run | undefined) => Envelope | undefined;
}

/** Folds a run's events, and gives each to the projections. It holds one page at a time. Undefined if there were none. */
export async function runProjections<Stored>(
  { pages, decode }: EventSource<Stored>,
  projections: readonly Projection[],
  from?: Fold,
): Promise<Fold | undefined> {
  let run = from?.run;
  let last: Envelope | undefined;
  reading: for await (const page of pages) {
    for (const stored of page) {
      const before = run;
      const event = decode(stored, before);
      if (!event) break reading;
      run = replay(before, event);
      for (const projection of projections) projection.handle(event, before, run);
      last = event;
    }
    if (page.length >= LONG_PAGE_EVENTS) await letOthersRun();
  }
  return run && last ? { run, last: { seq: run.seq, hash: last.hash } } : from;
}

/** Folds a run in the journal, from its start or from an earlier fold, and checks its hash chain on the way. */
export function foldRun(
  journal: Pick<JournalReader, 'read'>,
  runId: string,
  from?: Fold,
  projections: readonly Projection[] = [],
): Promise<Fold | undefined> {
  return runProjections({ pages: readVerified(journal, runId, from?.last), decode: decodeEvent }, projections, from);
}

/** Throws the error again, as a refusal that a client can be given if it is about damage to the journal. */
export function explainDamage(error: unknown): never {
  throw error instanceof JournalDamaged ? new Refusal('journal_damaged', error.message) : error;
}
