import { setImmediate as letOthersRun } from 'node:timers/promises';
import { type Fold, foldRun } from '#archive/fold';
import type { Clock } from '#domain/clock';
import { decodeEvent, isTooNew } from '#domain/run/model/envelope';
import { RunStatistics, periodStart, statisticsOf } from '#domain/projections/run-statistics';
import type { Statistics } from '#domain/projections/views/statistics';
import { JournalDamaged, type JournalReader, type StreamHead } from '#journal';

/** How many of the newest runs are read for one answer, besides the live ones. Only those are cached. */
const RUNS_MAX = 2000;
/** After this long a query is answered from the runs read so far, as incomplete. The next query reads on from there. */
const READ_FOR_MS = 5000;

interface CachedRun {
  readonly seq: number;
  readonly lastEventAt: number;
  /** Missing for a run that ended before every period that was asked for. */
  readonly statistics?: RunStatistics;
  /** Kept only while the run is live. */
  readonly fold?: Fold;
  readonly isUnreadable?: true;
}

/** Sums up the journal's runs, reading each event once. */
export class StatisticsCache {
  private readonly cache = new Map<string, CachedRun>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly journal: JournalReader,
    private readonly clock: Clock,
    private readonly runsMax = RUNS_MAX,
  ) {}

  over(days: number): Promise<Statistics> {
    const askedAt = this.clock.now();
    const answer = this.queue.then(() => this.sumUp(periodStart(askedAt, days), askedAt + READ_FOR_MS));
    this.queue = answer.catch(() => undefined);
    return answer;
  }

  private async sumUp(since: number, deadline: number): Promise<Statistics> {
    const newest = await this.journal.findStreams('', this.runsMax + 1);
    const [firstLeftOut] = newest.slice(this.runsMax);
    const listed = [...(await this.journal.openStreams()), ...newest.slice(0, this.runsMax)];
    const heads = new Map(listed.map((head) => [head.stream, head]));
    for (const runId of this.cache.keys()) if (!heads.has(runId)) this.cache.delete(runId);

    let complete = !firstLeftOut || (await this.lastEventAt(firstLeftOut)) < since;
    const runs: RunStatistics[] = [];
    for (const head of heads.values()) {
      const isStale = () => {
        const known = this.cache.get(head.stream);
        return !known || known.seq < head.seq || (!known.statistics && known.lastEventAt >= since);
      };
      if (isStale() && this.clock.now() < deadline) this.cache.set(head.stream, await this.refresh(head, since));
      const cached = this.cache.get(head.stream);
      if (isStale() || (cached?.isUnreadable && cached.lastEventAt >= since)) complete = false;
      if (cached?.statistics) runs.push(cached.statistics);
    }
    return statisticsOf(runs, since, complete);
  }

  private async refresh(head: StreamHead, since: number): Promise<CachedRun> {
    const known = this.cache.get(head.stream);
    // Evicted first: after a read that fails midway, the statistics would have counted events that the fold has not.
    this.cache.delete(head.stream);
    const read = { seq: head.seq, lastEventAt: await this.lastEventAt(head) };
    if (head.closedAtSeq !== null && read.lastEventAt < since) return read;
    const statistics = (known?.fold && known.statistics) ?? new RunStatistics();
    try {
      const fold = await foldRun(this.yielding, head.stream, known?.fold, [statistics]);
      return { ...read, statistics, ...(fold?.run.endedAt === null && { fold }) };
    } catch (error) {
      if (!(error instanceof JournalDamaged || isTooNew(error))) throw error;
      return { ...read, statistics, isUnreadable: true };
    }
  }

  /** A run whose last event cannot be read may belong to any period. */
  private async lastEventAt({ stream, seq }: StreamHead): Promise<number> {
    try {
      const [stored] = await this.yielding.read(stream, seq, 1);
      return (stored && Date.parse(decodeEvent(stored).at)) ?? Infinity;
    } catch (error) {
      if (error instanceof JournalDamaged || error instanceof SyntaxError || isTooNew(error)) return Infinity;
      throw error;
    }
  }

  /** SQLite reads without yielding to the event loop, which would stall the agents of an embedded server. */
  private readonly yielding: Pick<JournalReader, 'read'> = {
    read: (stream, from, limit) => letOthersRun().then(() => this.journal.read(stream, from, limit)),
  };
}
