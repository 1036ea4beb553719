import { setTimeout as sleep } from 'node:timers/promises';
import type { Log, LogFields } from '#platform/log';
import { describeAttempt, outcomeOf, pauseAfter, type WebhookOutcome } from '#domain/webhooks/attempt';
import type { Message } from '#domain/webhooks/message';
import type { Webhook } from '#domain/webhooks/webhook';
import { post } from './post.js';

/** More than a run may have agents, so that all of them can ask at once. */
const WAITING_MAX = 1000;
const CLOSE_WITHIN_MS = 3000;

const LOG_MESSAGES: Readonly<Record<WebhookOutcome, string>> = {
  sent: 'A notice was sent',
  failed: 'A notice could not be sent',
  unknown: 'A notice may not have arrived, and is not sent again',
  dropped: 'A notice was dropped',
};

/** Sends one webhook's notices one at a time, so that its Retry-After delays all of them, and no other webhook's. */
export class WebhookQueue {
  private waiting = 0;
  private work: Promise<void> = Promise.resolve();
  private readonly closing = new AbortController();
  private readonly closed = new AbortController();

  constructor(
    readonly webhook: Webhook,
    private readonly log: Log,
    private readonly ended: (outcome: WebhookOutcome) => void,
    private readonly waitingMax = WAITING_MAX,
  ) {}

  add(message: Message): void {
    if (this.waiting >= this.waitingMax) {
      this.end(message, 'dropped', { detail: 'the queue is full' });
      return;
    }
    this.waiting++;
    this.work = this.work.then(() => this.send(message)).finally(() => this.waiting--);
  }

  /** Each waiting notice gets one more try, until the time for closing is up. */
  async close(): Promise<void> {
    this.closing.abort();
    const overdue = setTimeout(() => this.closed.abort(), CLOSE_WITHIN_MS);
    await this.work;
    clearTimeout(overdue);
  }

  private async send(message: Message): Promise<void> {
    if (this.closed.signal.aborted) {
      this.end(message, 'dropped', { detail: 'the projector is stopping, or the webhook was changed' });
      return;
    }
    for (let tries = 1; ; tries++) {
      const attempt = await post(this.webhook, message, this.closed.signal);
      const fields = { detail: describeAttempt(attempt), tries };
      const pauseMs = pauseAfter(attempt, tries, Date.now());
      if (pauseMs !== undefined) {
        this.log.debug('A notice will be tried again', { ...this.about(message), ...fields, pauseMs });
        if (await sleep(pauseMs, true, { signal: this.closing.signal }).catch(() => false)) continue;
      }
      this.end(message, outcomeOf(attempt), fields);
      return;
    }
  }

  private end(message: Message, outcome: WebhookOutcome, fields: LogFields): void {
    this.log[outcome === 'sent' ? 'info' : 'warn'](LOG_MESSAGES[outcome], {
      ...this.about(message),
      outcome,
      ...fields,
    });
    this.ended(outcome);
  }

  private about({ about }: Message): LogFields {
    return { webhook: this.webhook.name, runId: about?.runId, promptId: about?.promptId };
  }
}
