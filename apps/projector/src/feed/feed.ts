import { type Fold, foldRun } from '#archive/fold';
import type { Log } from '#platform/log';
import type { Clock } from '#domain/clock';
import type { Projection } from '#domain/projections/projection';
import { isFailedEnd } from '#domain/reasons';
import { Refusal } from '#domain/refusals';
import { decodeEvent, type Envelope, isTooNew } from '#domain/run/model/envelope';
import type { Run } from '#domain/run/model/state';
import { JournalDamaged, type JournalReader, type StreamHead } from '#journal';

/** How many of the newest runs are searched for those that began and ended between two sweeps. */
const RECENT_RUNS = 200;
/** A subscriber may still be waiting for the end of a run that ended this recently. */
const RECENTLY_ENDED_MS = 10 * 60_000;
/** Each read of a remote store is a round trip, so reading one run after another would fall behind. */
const READS_AT_ONCE = 16;

/** A projection on the live feed. `handle` gets each new event once, in its run's order. */
export interface FeedListener extends Projection {
  /** Gets the events that live runs already had when the feed began. */
  readonly backlog?: Projection;
  /** Its backlog also has the runs that have just failed, as a supervisor that starts first may end some. */
  readonly readsFailedRuns?: boolean;
  /** The backlog has been read, and these runs are live. */
  onCaughtUp?(live: readonly Run[]): void;
  /** A run has been read up to its latest event. */
  onHead?(fold: Fold): void;
  /** A run's last event again, from which a subscriber can see that it has missed some. */
  onRepeat?(event: Envelope): void;
}

/** Follows the journal from its end, and brings each event to the listeners once it is durable. */
export class Feed {
  /** Undefined for a run of which nothing has been read yet. */
  private readonly folds = new Map<string, Fold | undefined>();
  private newest: string | undefined;
  private hasBegun = false;
  private readonly due = new Set<string>();
  private sweeping: Promise<void> | undefined;
  private work: Promise<void> = Promise.resolve();

  constructor(
    private readonly journal: JournalReader,
    private readonly clock: Clock,
    private readonly log: Log,
    private readonly listeners: readonly FeedListener[],
  ) {}

  get live(): Run[] {
    return [...this.folds.values()].flatMap((fold) => fold?.run ?? []);
  }

  /** What was published while NATS was away is lost, and a repeat of each run's last event shows the gap. */
  reconnected(): Promise<void> {
    return this.enqueue(() => this.repeatLastEvents());
  }

  appended(runId: string): void {
    const isFirst = this.due.size === 0;
    this.due.add(runId);
    if (!isFirst) return;
    void this.enqueue(async () => {
      const due = [...this.due];
      this.due.clear();
      if (!this.hasBegun) return;
      const unknown = due.filter((id) => !this.folds.has(id));
      await this.readAll(due.filter((id) => this.folds.has(id)));
      for (const id of unknown) if (!this.folds.has(id)) await this.findNew(id);
    });
  }

  /** The first sweep that succeeds starts the feed. Later ones find appends whose notification was lost. */
  sweep(): Promise<void> {
    return (this.sweeping ??= this.enqueue(async () => {
      this.sweeping = undefined;
      if (!this.hasBegun) return this.begin();
      const seqs = new Map((await this.journal.openStreams()).map(({ stream, seq }) => [stream, seq]));
      const behind = [...this.folds].filter(([runId, fold]) => !fold || seqs.get(runId) !== fold.last.seq);
      await this.readAll(behind.map(([runId]) => runId));
      await this.findNew();
    }));
  }

  private async begin(): Promise<void> {
    this.folds.clear();
    this.newest = (await this.journal.findStreams('', 1))[0]?.stream;
    const live = (await this.journal.openStreams()).map(({ stream }) => stream);
    await this.readAll(live, true);
    await this.readFailedRuns(live);
    this.hasBegun = true;
    for (const listener of this.listeners) listener.onCaughtUp?.(this.live);
    await this.repeatLastEvents();
  }

  private async readFailedRuns(alreadyRead: readonly string[]): Promise<void> {
    const backlogs = this.listeners.flatMap(({ backlog, readsFailedRuns }) => (readsFailedRuns && backlog) || []);
    if (backlogs.length === 0) return;
    for (const { stream, closedAtSeq } of await this.journal.findStreams('', RECENT_RUNS)) {
      if (closedAtSeq === null || alreadyRead.includes(stream)) continue;
      try {
        const [end] = (await this.journal.read(stream, closedAtSeq, 1)).map(decodeEvent);
        const isRecent = end?.type === 'RunEnded' && Date.parse(end.at) > this.clock.now() - RECENTLY_ENDED_MS;
        if (isRecent && isFailedEnd(end.data.reason)) await foldRun(this.journal, stream, undefined, backlogs);
      } catch (error) {
        if (!(error instanceof JournalDamaged || error instanceof Refusal || error instanceof SyntaxError)) throw error;
      }
    }
  }

  /** Reads the runs that began after the newest known one. If `appendedTo` is an older run, its last event is repeated. */
  private async findNew(appendedTo?: string): Promise<void> {
    const { journal } = this;
    const isUnchanged = (await journal.findStreams('', 1))[0]?.stream === this.newest;
    const recent = isUnchanged ? [] : await journal.findStreams('', RECENT_RUNS);
    const known = recent.findIndex(({ stream }) => stream === this.newest);
    const begun = (known < 0 ? recent : recent.slice(0, known)).map(({ stream }) => stream);
    this.newest = begun[0] ?? this.newest;
    const unread = begun.filter((runId) => !this.folds.has(runId)).reverse();
    // Noted first, so that a sweep comes back to them should a read fail.
    for (const runId of unread) this.folds.set(runId, undefined);
    for (const runId of unread) await this.readNewEvents(runId);
    if (appendedTo === undefined || begun.includes(appendedTo)) return;
    for (const head of await journal.findStreams(appendedTo, 1)) await this.repeatLast(head);
  }

  /** Waits for every read even if one fails, so that the next task cannot read a run that is still being read. */
  private async readAll(runIds: readonly string[], isBacklog = false): Promise<void> {
    const unread = runIds.values();
    const workers = Array.from({ length: Math.min(READS_AT_ONCE, runIds.length) }, async () => {
      for (const runId of unread) await this.readNewEvents(runId, isBacklog);
    });
    await Promise.allSettled(workers);
    await Promise.all(workers);
  }

  private async readNewEvents(runId: string, isBacklog = false): Promise<void> {
    const known = this.folds.get(runId);
    // Progress is kept event by event, so that a read which fails midway repeats nothing.
    const progress: Projection = {
      handle: ({ type, seq, hash }, _before, run) => {
        this.folds.set(runId, { run, last: { seq, hash } });
        if (!isBacklog) this.log.debug(type, { runId, seq });
      },
    };
    const projections = isBacklog ? this.listeners.flatMap(({ backlog }) => backlog ?? []) : this.listeners;
    try {
      const fold = await foldRun(this.journal, runId, known, [progress, ...projections]);
      if (fold?.run.endedAt !== null) this.folds.delete(runId);
      if (!fold || fold.last === known?.last || isBacklog) return;
      for (const listener of this.listeners) listener.onHead?.(fold);
    } catch (error) {
      // An unreachable store is read again at the next sweep. A damaged or too new run would only fail again.
      if (!(error instanceof JournalDamaged || error instanceof Refusal)) throw error;
      this.folds.delete(runId);
      this.log.error(`Run ${runId} is left out of the feed`, error, { runId });
    }
  }

  private async repeatLastEvents(): Promise<void> {
    if (!this.listeners.some((listener) => listener.onRepeat !== undefined)) return;
    for (const { id, seq } of this.live) await this.repeatLast({ stream: id, seq });
    const since = this.clock.now() - RECENTLY_ENDED_MS;
    for (const head of await this.journal.findStreams('', RECENT_RUNS)) {
      if (head.closedAtSeq !== null && !this.folds.has(head.stream)) await this.repeatLast(head, since);
    }
  }

  private async repeatLast({ stream, seq }: Pick<StreamHead, 'stream' | 'seq'>, since?: number): Promise<void> {
    try {
      const [event] = (await this.journal.read(stream, seq, 1)).map(decodeEvent);
      const isWanted = event && (since === undefined || Date.parse(event.at) > since);
      if (isWanted) for (const listener of this.listeners) listener.onRepeat?.(event);
    } catch (error) {
      if (!isTooNew(error)) throw error;
    }
  }

  private enqueue(task: () => Promise<void>): Promise<void> {
    return (this.work = this.work
      .then(task)
      .catch((error: unknown) => this.log.error('The feed could not read the journal, and will try again', error)));
  }
}
