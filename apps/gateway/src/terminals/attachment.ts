import type { AttachMessage, HandMessage, RefusedMessage, ResizeMessage } from '#contracts/api/socket';
import type { SizeDto } from '#contracts/messages/common';
import { type Actor, mayAct } from '#domain/actor';
import { KEYS_CHARS_MAX } from '#domain/limits';
import { isTerminalReport } from '#domain/run/model/input';
import { logFailure } from '#platform/retry';
import { requestDeadline, type BackendService } from '../shared/backend.service.js';
import { HandLease } from './hand-lease.js';

const QUEUED_CHARS_MAX = 64 * 1024;
const RESIZE_EVERY_MS = 1000;

/** What one connection does to the terminal that it is attached to: its hand, its keys and its size. */
export class Attachment {
  readonly hand: HandLease;
  private keys = '';
  private typing: Promise<void> | undefined;
  private size: SizeDto | undefined;
  private sizedAt = 0;
  private sizeAfterHand: SizeDto | undefined;

  constructor(
    private readonly target: AttachMessage,
    private readonly actor: Actor,
    private readonly backend: BackendService,
    private readonly refuse: (of: RefusedMessage, error: unknown) => void,
  ) {
    this.hand = new HandLease(target, actor, backend, (refusal) => refuse(target.hold ? 'attach' : 'hand', refusal));
  }

  async begin(): Promise<void> {
    // A follower is not journaled, since the run's first event names who launched it. The entry is not awaited, so that
    // a terminal can be watched while no supervisor is up.
    if (!this.target.follower) void this.record('TerminalAttached');
    if (this.target.hold) await this.hand.act({ action: 'take' });
  }

  /** Keys wait behind this connection's earlier keys, so fast typing loses none. Resolves once there is room for more. */
  async type(keys: string): Promise<void> {
    this.keys += keys;
    this.typing ??= this.sendKeys().finally(() => (this.typing = undefined));
    if (this.keys.length > QUEUED_CHARS_MAX) await this.typing;
  }

  /** Resolves once the keys so far are written or refused. */
  async typed(): Promise<void> {
    await this.typing;
  }

  async resize({ size, afterwards }: ResizeMessage): Promise<void> {
    if (afterwards) this.sizeAfterHand ??= afterwards;
    else this.size = size;
    await this.sendSize(size);
  }

  /** Waits for the keys that were typed before the message. Giving up the hand also forgets this client's size. */
  async changeHand(message: HandMessage): Promise<void> {
    await this.typing;
    const givesUp = message.action === 'release' || message.action === 'grant';
    if (givesUp) await this.restoreSize();
    await this.hand.act(message);
    if (givesUp) this.size = undefined;
  }

  async end(): Promise<void> {
    await this.typing;
    await this.restoreSize();
    await this.hand.end();
    if (!this.target.follower) await this.record('TerminalDetached');
  }

  /** Call while the hand is still held, since only its holder may resize. */
  private async restoreSize(): Promise<void> {
    if (this.sizeAfterHand) await this.sendSize(this.sizeAfterHand);
    this.sizeAfterHand = undefined;
  }

  /** The size of a client that does not hold the hand is routinely refused, so no refusal is passed on to it. */
  private async sendSize(size: SizeDto): Promise<void> {
    const { runId, agentId } = this.target;
    await this.backend.supervisor
      .resize({ runId, agentId, actor: this.actor, size })
      .catch(logFailure(this.backend.log, 'Resizing a terminal'));
  }

  private async sendKeys(): Promise<void> {
    const { runId, agentId } = this.target;
    while (this.keys) {
      let keys = this.keys.slice(0, KEYS_CHARS_MAX);
      if (keys.length < this.keys.length) keys = keys.replace(/[\ud800-\udbff]$/, '');
      this.keys = this.keys.slice(keys.length);
      this.hand.needsRelease = true;
      try {
        await this.backend.supervisor.type({
          runId,
          agentId,
          actor: this.actor,
          keys,
          chat: !this.hand.isHeld,
          expiresAt: requestDeadline(),
        });
      } catch (error) {
        if (isTerminalReport(keys)) continue;
        // The queued keys are dropped too: they would arrive without their beginning, and perhaps much later.
        this.keys = '';
        this.refuse('keys', error);
        return;
      }
      // Typing takes the hand, and the terminal has the size of whoever holds the hand.
      if (this.size && Date.now() > this.sizedAt + RESIZE_EVERY_MS) {
        this.sizedAt = Date.now();
        await this.sendSize(this.size);
      }
    }
  }

  private record(entry: string): Promise<unknown> {
    if (!mayAct(this.actor)) return Promise.resolve();
    const { runId, agentId } = this.target;
    return this.backend
      .command(runId, { type: 'RecordEntry', actor: this.actor, agentId, entry })
      .catch(logFailure(this.backend.log, `Journaling ${entry}`));
  }
}
