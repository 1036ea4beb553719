import type { Log } from '#platform/log';
import type { Clock } from '#domain/clock';
import type { Envelope } from '#domain/run/model/envelope';
import type { Run } from '#domain/run/model/state';
import { type Notice, notices } from '#domain/projections/notices';
import type { Projection } from '#domain/projections/projection';
import { pendingPrompts } from '#domain/projections/views/views';
import type { WebhookOutcome } from '#domain/webhooks/attempt';
import { messageFor } from '#domain/webhooks/message';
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
  readonly notice: Notice;
  readonly at: string;
}

/** Sends the webhooks a notice of each prompt that needs a person, at most once. */
export class Notifier implements FeedListener {
  private readonly queues: readonly WebhookQueue[];
  /** Each agent's latest notice from before the feed began. */
  private readonly backlogNotices = new Map<string, RaisedNotice>();
  /** By prompt, oldest first. */
  private readonly unclaimed = new Map<string, RaisedNotice>();
  /** Undefined until the feed has begun. */
  private backlogPromptIds: readonly string[] | undefined;
  private isOpen = false;
  private isFailing = false;
  private prunedAt = -Infinity;
  private claiming: Promise<void> | undefined;

  constructor(private readonly ports: NotifierPorts) {
    this.queues = ports.webhooks.map((webhook) => new WebhookQueue(webhook, ports.log, ports.ended));
  }

  readonly backlog: Projection = {
    handle: (event, before, after) => {
      const notice = this.noticeOf(event, before, after);
      if (notice) this.backlogNotices.set(`${notice.runId} ${notice.agentId}`, { notice, at: event.at });
    },
  };

  /** A prompt that still waits may have opened while no projector ran. Its claim decides whether its notice is sent. */
  onCaughtUp(live: readonly Run[]): void {
    const waiting = live.flatMap((run) => pendingPrompts(run, false)).filter(({ status }) => status === 'pending');
    const promptIds = new Set(waiting.map(({ id }) => id));
    for (const raised of this.backlogNotices.values()) {
      if (promptIds.has(raised.notice.promptId)) this.unclaimed.set(raised.notice.promptId, raised);
    }
    this.backlogPromptIds = [...this.backlogNotices.values()].map(({ notice }) => notice.promptId);
    this.backlogNotices.clear();
    void this.claimAll();
  }

  handle(event: Envelope, before: Run | undefined, after: Run): void {
    const notice = this.noticeOf(event, before, after);
    if (!notice) return;
    const { runId, promptId } = notice;
    if (this.unclaimed.size < UNCLAIMED_MAX) this.unclaimed.set(promptId, { notice, at: event.at });
    else
      this.ports.log.warn('A notice was dropped, since too many are waiting to be recorded as sent', {
        runId,
        promptId,
      });
    void this.claimAll();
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
    if (!this.backlogPromptIds) return;
    try {
      if (!this.isOpen) await claims.open(this.backlogPromptIds);
      this.isOpen = true;
      for (const [promptId, { notice, at }] of this.unclaimed) {
        const message = messageFor(notice, at, base());
        const shouldSend = clock.now() - Date.parse(at) < NOTICE_AGE_MS_MAX && (await claims.claim(promptId));
        this.unclaimed.delete(promptId);
        for (const queue of shouldSend ? this.queues : []) {
          if (isAtLeast(notice.severity, queue.webhook.minSeverity)) queue.add(message);
        }
      }
      this.isFailing = false;
    } catch (error) {
      if (!this.isFailing)
        log.error('The record of sent notices cannot be written, so none is sent until it can', error);
      this.isFailing = true;
    }
  }

  private noticeOf(event: Envelope, before: Run | undefined, after: Run): Notice | undefined {
    return this.ports.isOurs(after) ? notices.handle(event, before, after) : undefined;
  }
}
