import type { Log } from '#platform/log';
import type { Clock } from '#domain/clock';
import type { Envelope } from '#domain/run/model/envelope';
import { promptOf, type Run, sessionOf } from '#domain/run/model/state';
import { alerts, journalFailure, stillMatters } from '#domain/projections/alerts';
import { type Notice, notices } from '#domain/projections/notices';
import type { Projection } from '#domain/projections/projection';
import { promptView } from '#domain/projections/views/views';
import type { WebhookOutcome } from '#domain/webhooks/attempt';
import { alertMessage, type Message, messageFor } from '#domain/webhooks/message';
import { isAtLeast, type Webhook } from '#domain/webhooks/webhook';
import type { FeedListener } from '../feed/feed.js';
import { CLAIM_KEPT_MS, type Claims } from './claims.js';
import { WebhookQueue } from './webhook-queue.js';

const UNCLAIMED_MAX = 10_000;
/** An older notice is not sent, since it may have been sent before under a claim that has expired. */
const NOTICE_AGE_MS_MAX = CLAIM_KEPT_MS / 2;
const PRUNE_EVERY_MS = 3_600_000;

export interface Notifications {
  readonly webhooks: readonly Webhook[];
  readonly claims: Claims;
  /** The web app's address, which a server may learn only after its projector has started. */
  readonly base: () => string | undefined;
}

export interface NotifierPorts extends Notifications {
  readonly clock: Clock;
  readonly log: Log;
  readonly isOurs: (run: Run) => boolean;
  readonly ended: (outcome: WebhookOutcome) => void;
}

interface RaisedNotice {
  /** What it is claimed under. */
  readonly id: string;
  readonly runId: string;
  readonly at: string;
  readonly message: (base: string | undefined) => Message;
  readonly stillMatters: (run: Run) => boolean;
}

/** Sends the webhooks a notice of each prompt that needs a person, and of each trouble with a run, at most once. */
export class Notifier implements FeedListener {
  readonly readsFailedRuns = true;
  private readonly queues: readonly WebhookQueue[];
  /** By run: its latest state before the feed began, and its notices until then, less some that no longer matter. */
  private readonly backlogs = new Map<string, { run: Run; raised: RaisedNotice[] }>();
  /** By id, oldest first. */
  private readonly unclaimed = new Map<string, RaisedNotice>();
  /** Undefined until the feed has begun. */
  private backlogIds: readonly string[] | undefined;
  private outages: ReadonlySet<string> = new Set();
  private isOpen = false;
  private isFailing = false;
  private prunedAt = -Infinity;
  private claiming: Promise<void> | undefined;

  constructor(private readonly ports: NotifierPorts) {
    this.queues = ports.webhooks.map((webhook) => new WebhookQueue(webhook, ports.log, ports.ended));
  }

  readonly backlog: Projection = {
    handle: (event, before, run) => {
      const notice = this.noticeOf(event, before, run);
      const earlier = this.backlogs.get(run.id)?.raised ?? [];
      const raised = notice ? [...earlier.filter((each) => each.stillMatters(run)), notice] : earlier;
      this.backlogs.set(run.id, { run, raised });
    },
  };

  /** What still matters may have come up while no projector ran. Its claim decides whether its notice is sent. */
  onCaughtUp(): void {
    const backlogs = [...this.backlogs.values()];
    for (const { run, raised } of backlogs) {
      for (const notice of raised) if (notice.stillMatters(run)) this.unclaimed.set(notice.id, notice);
    }
    this.backlogIds = backlogs.flatMap(({ raised }) => raised.map(({ id }) => id));
    this.backlogs.clear();
    void this.claimAll();
  }

  handle(event: Envelope, before: Run | undefined, after: Run): void {
    const notice = this.noticeOf(event, before, after);
    if (!notice) return;
    const { id, runId } = notice;
    if (this.unclaimed.size < UNCLAIMED_MAX) this.unclaimed.set(id, notice);
    else this.ports.log.warn('A notice was dropped, since too many are waiting to be recorded as sent', { runId, id });
    void this.claimAll();
  }

  /** These notices are not claimed: what failed the journal, such as a full disk, is likely to fail the claim too. */
  setOutages(runIds: readonly string[]): void {
    const { clock, base } = this.ports;
    const [known, now] = [this.outages, clock.now()];
    this.outages = new Set(runIds);
    for (const runId of this.outages) {
      if (!known.has(runId)) this.send(alertMessage(journalFailure(runId, now), new Date(now).toISOString(), base()));
    }
  }

  /** Tries again what could not be claimed, and now and then removes old claims. */
  async sweep(): Promise<void> {
    const { claims, clock, log } = this.ports;
    await this.claimAll();
    if (!this.isOpen || clock.now() < this.prunedAt + PRUNE_EVERY_MS) return;
    this.prunedAt = clock.now();
    await claims
      .prune(clock.now())
      .catch((error: unknown) => log.error('Old entries could not be removed from the record of sent notices', error));
  }

  async stop(): Promise<void> {
    await this.claimAll();
    await Promise.all(this.queues.map((queue) => queue.close()));
  }

  /** Resolves once all that waits is claimed, or the store has failed. */
  claimAll(): Promise<void> {
    return (this.claiming ??= this.claimEach().finally(() => (this.claiming = undefined)));
  }

  private async claimEach(): Promise<void> {
    const { claims, base, clock, log } = this.ports;
    if (!this.backlogIds) return;
    try {
      if (!this.isOpen) await claims.open(this.backlogIds);
      this.isOpen = true;
      for (const { id, at, message } of this.unclaimed.values()) {
        const shouldSend = clock.now() - Date.parse(at) < NOTICE_AGE_MS_MAX && (await claims.claim(id));
        this.unclaimed.delete(id);
        if (shouldSend) this.send(message(base()));
      }
      this.isFailing = false;
    } catch (error) {
      if (!this.isFailing)
        log.error('The record of sent notices cannot be written, so none is sent until it can', error);
      this.isFailing = true;
    }
  }

  private send(message: Message): void {
    for (const queue of this.queues) if (isAtLeast(message.severity, queue.webhook.minSeverity)) queue.add(message);
  }

  private noticeOf(event: Envelope, before: Run | undefined, after: Run): RaisedNotice | undefined {
    if (!this.ports.isOurs(after)) return undefined;
    const { at, runId } = event;
    const notice = notices.handle(event, before, after);
    if (notice) {
      const message = (base: string | undefined) => messageFor(notice, at, base);
      return { id: notice.promptId, runId, at, message, stillMatters: (run) => stillWaits(notice, run) };
    }
    const alert = alerts.handle(event, before, after);
    if (!alert) return undefined;
    const message = (base: string | undefined) => alertMessage(alert, at, base);
    return { id: alert.id, runId, at, message, stillMatters: (run) => stillMatters(alert, run) };
  }
}

function stillWaits({ agentId, promptId }: Notice, run: Run): boolean {
  const session = sessionOf(run, agentId);
  const prompt = promptOf(session, promptId);
  return !!session && !!prompt && promptView(run, session, prompt)?.status === 'pending';
}
