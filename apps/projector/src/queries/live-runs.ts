import { type Fold, foldRun } from '#archive/fold';
import type { Log } from '#platform/log';
import { isTooNew } from '#domain/run/model/envelope';
import { JournalDamaged, type JournalReader } from '#journal';

/** The state of every run that has not ended. It holds nothing that the journal does not, and forgets ended runs. */
export class LiveRuns {
  private folds = new Map<string, Fold>();
  private readonly unreadable = new Set<string>();
  private catchingUp: Promise<unknown> = Promise.resolve();
  private next: Promise<ReadonlyMap<string, Fold>> | undefined;

  constructor(
    private readonly journal: JournalReader,
    private readonly log: Log,
  ) {}

  /** Catches up with the journal first, so a caller sees its own last command. Concurrent callers share one reading. */
  current(): Promise<ReadonlyMap<string, Fold>> {
    if (this.next) return this.next;
    const next = (this.next = this.catchingUp.then(() => {
      this.next = undefined;
      return this.catchUp();
    }));
    this.catchingUp = next.catch(() => undefined);
    return next;
  }

  private async catchUp(): Promise<ReadonlyMap<string, Fold>> {
    const heads = await this.journal.openStreams();
    for (const runId of this.unreadable)
      if (!heads.some(({ stream }) => stream === runId)) this.unreadable.delete(runId);
    const reading = heads.map(async ({ stream, seq }) => {
      const known = this.folds.get(stream);
      const fold = known?.last.seq === seq ? known : await this.foldIfReadable(stream, known);
      return fold?.run.endedAt === null ? [[stream, fold] as const] : [];
    });
    return (this.folds = new Map((await Promise.all(reading)).flat()));
  }

  /** One run that is damaged or too new must not hide the prompts of the others. */
  private async foldIfReadable(runId: string, known: Fold | undefined): Promise<Fold | undefined> {
    if (this.unreadable.has(runId)) return undefined;
    try {
      return await foldRun(this.journal, runId, known);
    } catch (error) {
      if (!(error instanceof JournalDamaged || isTooNew(error))) throw error;
      this.unreadable.add(runId);
      this.log.error(`Run ${runId} is left out of the views`, error, { runId });
      return undefined;
    }
  }
}
