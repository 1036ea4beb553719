import type { AttachMessage, ClientMessage, HandMessage } from '#contracts/api/socket';
import type { SizeDto } from '#contracts/messages/common';
import { type Actor, mayAct } from '#domain/actor';
import { KEYS_CHARS_MAX } from '#domain/limits';
import { isTerminalReport } from '#domain/run/model/input';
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

  constructor(
    private readonly to: AttachMessage,
    private readonly actor: Actor,
    private readonly backend: BackendService,
    private readonly refuse: (of: ClientMessage['type'], error: unknown) => void,
  ) {
    this.hand = new HandLease(to, actor, backend, (refusal) => refuse(to.hold ? 'attach' : 'hand', refusal));
  }

  async begin(): Promise<void> {
    // The run's first event already says who launched it. Watching goes on without a supervisor, so it does not wait.
    if (!this.to.follower) void this.record('TerminalAttached');
    if (this.to.hold) await this.hand.act({ action: 'take' });
  }

  /** Keys wait behind this connection's earlier keys, so fast typing loses none. Resolves once there is room for more. */
  async type(keys: string): Promise<void> {
    this.keys += keys;
    this.typing ??= this.sendKeys().finally(() => (this.typing = undefined));
    if (this.keys.length > QUEUED_CHARS_MAX) await this.typing;
  }

  /** A viewer's size is refused as a matter of course, which is not worth telling it. */
  async resize(size: SizeDto): Promise<void> {
    const { runId, agentId } = this.to;
    this.size = size;
    await this.backend.supervisor.resize({ runId, agentId, actor: this.actor, size }).catch(() => undefined);
  }

  /** Keys that were typed before it go first. A size that was set while holding does not outlast the hand. */
  async handOver(message: HandMessage): Promise<void> {
    await this.typing;
    await this.hand.act(message);
    if (message.action === 'release' || message.action === 'grant') this.size = undefined;
  }

  async end(): Promise<void> {
    await this.typing;
    await this.hand.end();
    if (!this.to.follower) await this.record('TerminalDetached');
  }

  private async sendKeys(): Promise<void> {
    const { runId, agentId } = this.to;
    while (this.keys) {
      let keys = this.keys.slice(0, KEYS_CHARS_MAX);
      if (keys.length < this.keys.length) keys = keys.replace(/[\ud800-\udbff]$/, '');
      this.keys = this.keys.slice(keys.length);
      this.hand.touched = true;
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
        // What was typed behind refused keys would arrive without its beginning, and perhaps much later.
        this.keys = '';
        this.refuse('keys', error);
        return;
      }
      // Whoever types holds the hand, and so has the terminal at their own size.
      if (this.size && Date.now() > this.sizedAt + RESIZE_EVERY_MS) {
        this.sizedAt = Date.now();
        await this.resize(this.size);
      }
    }
  }

  private record(entry: string): Promise<unknown> {
    if (!mayAct(this.actor)) return Promise.resolve();
    const { runId, agentId } = this.to;
    return this.backend
      .command(runId, { type: 'RecordEntry', actor: this.actor, agentId, entry })
      .catch(() => undefined);
  }
}
