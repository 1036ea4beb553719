import { newsSubject } from '#contracts/subjects';
import type { Log } from '#contracts/system';
import type { Clock } from '#domain/clock';
import { decodeEvent, type Envelope } from '#domain/run/envelope';
import type { Run } from '#domain/run/state';
import { changesBetween } from '#domain/views/changes';
import { agentView } from '#domain/views/views';
import type { JournalReader, StreamHead } from '#journal';
import { type Fold, foldOn } from './live-runs.js';

/** How many of the newest runs are looked at for one that began and ended without our hearing of it. */
const RECENT_RUNS = 200;
/** A subscriber may still be waiting for the end of a run that ended this recently. */
const RECENTLY_ENDED_MS = 10 * 60_000;

export interface FeedPorts {
  readonly journal: JournalReader;
  readonly clock: Clock;
  readonly log: Log;
  readonly prefix: string;
  readonly publish: (subject: string, message: object) => void;
}

/** Publishes each event once it is durable, with the views that it changes, in the journal's order. */
export class Feed {
  private readonly folds = new Map<string, Fold>();
  private newest: string | undefined;
  private outages: ReadonlySet<string> = new Set();
  private readonly due = new Set<string>();
  private work: Promise<void> = Promise.resolve();

  constructor(private readonly ports: FeedPorts) {}

  /** Begins at the journal's end, so that a rebuilt projector raises no notice again. */
  start(): Promise<void> {
    return this.inTurn(async () => {
      const { journal } = this.ports;
      this.newest = (await journal.findStreams('', 1))[0]?.stream;
      for (const { stream } of await journal.openStreams()) {
        const fold = await foldOn(journal, stream).catch(() => undefined);
        if (fold) this.folds.set(stream, fold);
      }
      await this.repeatLastEvents();
    });
  }

  /** What was published while NATS was away is lost, and a repeat of each run's last event shows the gap. */
  reconnected(): Promise<void> {
    return this.inTurn(() => this.repeatLastEvents());
  }

  appended(runId: string): void {
    if (this.due.has(runId)) return;
    this.due.add(runId);
    void this.inTurn(() => {
      this.due.delete(runId);
      return this.folds.has(runId) ? this.publishNew(runId) : this.findNew(runId);
    });
  }

  /** For when the news of an append was lost. */
  sweep(): Promise<void> {
    return this.inTurn(async () => {
      const seqs = new Map((await this.ports.journal.openStreams()).map(({ stream, seq }) => [stream, seq]));
      for (const [runId, { last }] of this.folds) if (seqs.get(runId) !== last.seq) await this.publishNew(runId);
      await this.findNew();
    });
  }

  hearOutages(runIds: readonly string[]): void {
    const before = this.outages;
    this.outages = new Set(runIds);
    for (const [runId, { run }] of this.folds) {
      if (before.has(runId) === this.outages.has(runId)) continue;
      for (const session of run.sessions)
        this.tell('status', [runId, session.agent.agentId], agentView(run, session, this.outages.has(runId)));
    }
  }

  /** Publishes the runs that have begun since the newest that we know. An older one that has ended gets its last event. */
  private async findNew(appendedTo?: string): Promise<void> {
    const { journal } = this.ports;
    const isUnchanged = (await journal.findStreams('', 1))[0]?.stream === this.newest;
    const recent = isUnchanged ? [] : await journal.findStreams('', RECENT_RUNS);
    const known = recent.findIndex(({ stream }) => stream === this.newest);
    const begun = (known < 0 ? recent : recent.slice(0, known)).map(({ stream }) => stream);
    this.newest = begun[0] ?? this.newest;
    for (const runId of begun.toReversed()) if (!this.folds.has(runId)) await this.publishNew(runId);
    if (appendedTo === undefined || begun.includes(appendedTo)) return;
    for (const head of await journal.findStreams(appendedTo, 1)) await this.repeatLast(head, () => true);
  }

  private async publishNew(runId: string): Promise<void> {
    const before = this.folds.get(runId);
    // Forgotten first, so that a damaged run is not published again and again.
    this.folds.delete(runId);
    const fold = await foldOn(this.ports.journal, runId, before, (event, was, run) =>
      this.publishEvent(event, was, run),
    );
    if (fold?.run.endedAt === null) this.folds.set(runId, fold);
    if (fold && fold.last !== before?.last) this.tell('heads', [runId], { runId, ...fold.last });
  }

  private publishEvent(event: Envelope, before: Run | undefined, after: Run): void {
    const { agents, prompts, notice } = changesBetween(before, event, after, this.outages.has(after.id));
    this.tell('events', [after.id, event.type], event);
    for (const view of prompts) this.tell('prompts', [after.id, view.agentId], view);
    for (const view of agents) this.tell('status', [after.id, view.agentId], view);
    if (notice) this.tell('notices', [after.id], notice);
  }

  private async repeatLastEvents(): Promise<void> {
    const { journal, clock } = this.ports;
    for (const [stream, { last }] of this.folds) await this.repeatLast({ stream, seq: last.seq }, () => true);
    const isRecent = ({ at }: Envelope) => Date.parse(at) > clock.now() - RECENTLY_ENDED_MS;
    for (const head of await journal.findStreams('', RECENT_RUNS)) {
      if (head.closedAtSeq !== null && !this.folds.has(head.stream)) await this.repeatLast(head, isRecent);
    }
  }

  private async repeatLast(
    { stream, seq }: Pick<StreamHead, 'stream' | 'seq'>,
    isWanted: (event: Envelope) => boolean,
  ): Promise<void> {
    const events = (await this.ports.journal.read(stream, seq, 1)).map(decodeEvent);
    for (const event of events.filter(isWanted)) {
      this.tell('events', [stream, event.type], event);
      this.tell('heads', [stream], { runId: stream, seq, hash: event.hash });
    }
  }

  private tell(topic: string, tokens: readonly string[], message: object): void {
    this.ports.publish(newsSubject(this.ports.prefix, topic, tokens), message);
  }

  private inTurn(task: () => Promise<void>): Promise<void> {
    return (this.work = this.work
      .then(task)
      .catch((error: unknown) => this.ports.log.error('The feed fell behind', error)));
  }
}
