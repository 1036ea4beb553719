import { isDeepStrictEqual } from 'node:util';
import type { Log } from '#platform/log';
import type { Clock } from '#domain/clock';
import type { Envelope } from '#domain/run/model/envelope';
import type { Run } from '#domain/run/model/state';
import { journalFailure } from '#domain/projections/alerts';
import type { Projection } from '#domain/projections/projection';
import type { WebhookOutcome } from '#domain/webhooks/attempt';
import { alertMessage, answering, type Message, projectOf } from '#domain/webhooks/message';
import { wants, type Webhook } from '#domain/webhooks/webhook';
import type { FeedListener } from '../feed/feed.js';
import { CLAIM_KEPT_MS, type Claims } from './claims.js';
import type { PassStore } from './pass-store.js';
import { noticeRaisedBy, type RaisedNotice } from './raised-notice.js';
import { WebhookQueue } from './webhook-queue.js';

const UNCLAIMED_MAX = 10_000;
/** An older notice is not sent, since it may have been sent before under a claim that has expired. */
const NOTICE_AGE_MS_MAX = CLAIM_KEPT_MS / 2;
const PRUNE_EVERY_MS = 3_600_000;

export interface Notifications {
  /** As the config has them now, or last had them when it could be read. */
  readonly webhooks: () => readonly Webhook[];
  readonly claims: Claims;
  readonly passes: PassStore;
  /** The web app's address, which a server may learn only after its projector has started. */
  readonly base: () => string | undefined;
}

export interface NotifierPorts extends Notifications {
  readonly clock: Clock;
  readonly log: Log;
  readonly isOurs: (run: Run) => boolean;
  readonly ended: (outcome: WebhookOutcome) => void;
}

/** Sends the webhooks each notice that they want, at most once. */
export class Notifier implements FeedListener {
  private queues: readonly WebhookQueue[] = [];
  /** The queues of webhooks that a reload has changed or removed, until each has closed. */
  private readonly closing = new Set<Promise<void>>();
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
    this.reload();
  }

  get readsFailedRuns(): boolean {
    return this.queues.length > 0;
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
    // These are the moments at which the policy is read from the config.
    if (event.type === 'RunStarted' || event.type === 'PolicyReloaded') this.reload();
    const notice = this.queues.length > 0 && this.noticeOf(event, before, after);
    if (!notice) return;
    const { id, runId } = notice;
    if (this.unclaimed.size < UNCLAIMED_MAX) this.unclaimed.set(id, notice);
    else this.ports.log.warn('A notice was dropped, since too many are waiting to be recorded as sent', { runId, id });
    void this.claimAll();
  }

  /** These notices are not claimed: what failed the journal, such as a full disk, is likely to fail the claim too. */
  setOutages(runIds: readonly string[], live: readonly Run[]): void {
    const { clock, base } = this.ports;
    const [known, now] = [this.outages, clock.now()];
    this.outages = new Set(runIds);
    for (const runId of [...this.outages].filter((id) => !known.has(id))) {
      const run = live.find(({ id }) => id === runId);
      const message = alertMessage(journalFailure(runId, now), new Date(now).toISOString(), base());
      for (const queue of this.queuesFor(message)) queue.add({ ...message, project: run && projectOf(run, undefined) });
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
    await Promise.all([...this.closing, ...this.queues.map((queue) => queue.close())]);
  }

  /** Resolves once all that waits is claimed, or the store has failed. */
  claimAll(): Promise<void> {
    return (this.claiming ??= this.claimEach().finally(() => (this.claiming = undefined)));
  }

  private async claimEach(): Promise<void> {
    const { claims, base, clock, log } = this.ports;
    // Without webhooks no store is made, and nothing is kept for those that a reload may bring.
    if (this.queues.length === 0) this.unclaimed.clear();
    if (this.queues.length === 0 || !this.backlogIds) return;
    try {
      if (!this.isOpen) await claims.open(this.backlogIds);
      this.isOpen = true;
      for (const notice of this.unclaimed.values()) {
        const message = notice.message(base());
        const isDue = this.queuesFor(message).length > 0 && clock.now() - Date.parse(notice.at) < NOTICE_AGE_MS_MAX;
        const shouldSend = isDue && (await claims.claim(notice.id));
        this.unclaimed.delete(notice.id);
        if (!shouldSend) continue;
        for (const queue of this.queuesFor(message)) queue.add(await this.withAnswers(message, notice, queue.webhook));
      }
      this.isFailing = false;
    } catch (error) {
      if (!this.isFailing)
        log.error('The record of sent notices cannot be written, so none is sent until it can', error);
      this.isFailing = true;
    }
  }

  /** A notice whose passes cannot be stored still goes out, as one that cannot answer. */
  private async withAnswers(message: Message, notice: RaisedNotice, webhook: Webhook): Promise<Message> {
    const base = this.ports.base();
    const answers = webhook.answerWithinMs !== undefined && notice.answers?.();
    if (!answers || base === undefined) return message;
    try {
      return answering(message, base, await this.ports.passes.issue(webhook, message, answers), answers.request);
    } catch (error) {
      this.ports.log.error('A notice is sent without a way to answer', error, { webhook: webhook.name });
      return message;
    }
  }

  /** A webhook that has not changed keeps its queue, with what waits in it. */
  private reload(): void {
    const { webhooks, log, ended } = this.ports;
    const old = new Set(this.queues);
    this.queues = webhooks().map((webhook) => {
      const kept = [...old].find((queue) => isDeepStrictEqual(queue.webhook, webhook));
      if (kept) old.delete(kept);
      return kept ?? new WebhookQueue(webhook, log, ended);
    });
    for (const queue of old) {
      const closed: Promise<void> = queue.close().finally(() => this.closing.delete(closed));
      this.closing.add(closed);
    }
  }

  private queuesFor(message: Message): WebhookQueue[] {
    return this.queues.filter(({ webhook }) => wants(webhook, message));
  }

  private noticeOf(event: Envelope, before: Run | undefined, after: Run): RaisedNotice | undefined {
    return this.ports.isOurs(after) ? noticeRaisedBy(event, before, after) : undefined;
  }
}
