import { setImmediate as letOthersRun } from 'node:timers/promises';
import { decodeEvent, type Envelope } from '#domain/run/model/envelope';
import { replay } from '#domain/run/evolve/evolve';
import type { Run } from '#domain/run/model/state';
import { type ChainEnd, type JournalReader, readVerified } from '#journal';

/** After one, whatever else is in this process gets its turn. */
const LONG_PAGE_EVENTS = 500;

export interface Fold {
  readonly run: Run;
  readonly last: ChainEnd;
}

/** Folds a run's journal on from where an earlier fold stopped, verifying as it goes. */
export async function foldRun(
  journal: Pick<JournalReader, 'read'>,
  runId: string,
  fold?: Fold,
  onEvent?: (event: Envelope, before: Run | undefined, after: Run) => void,
): Promise<Fold | undefined> {
  let run = fold?.run;
  let last = fold?.last;
  for await (const page of readVerified(journal, runId, last)) {
    for (const stored of page) {
      const [event, before] = [decodeEvent(stored), run];
      run = replay(run, event);
      onEvent?.(event, before, run);
      last = { seq: stored.seq, hash: stored.hash };
    }
    if (page.length >= LONG_PAGE_EVENTS) await letOthersRun();
  }
  return run && last && { run, last };
}
