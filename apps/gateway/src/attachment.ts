import type { AttachMessage, ClientMessage } from '#contracts/socket';
import type { SizeDto } from '#contracts/services/shapes';
import type { Actor } from '#domain/actor';
import { KEYS_CHARS_MAX } from '#domain/limits';
import { Refusal } from '#domain/refusals';
import { isTerminalReport } from '#domain/writes/input';
import { expiry, type Services } from './services.js';

const RENEW_HAND_MS = 2000;
const QUEUED_CHARS_MAX = 64 * 1024;
const RESIZE_EVERY_MS = 1000;

/** What one connection does to the terminal that it is attached to: its hand, its keys and its size. */
export class Attachment {
  private keys = '';
  private typing: Promise<void> | undefined;
  private mayHold = false;
  private size: SizeDto | undefined;
  private sizedAt = 0;
  private renewal: NodeJS.Timeout | undefined;

  constructor(
    private readonly to: AttachMessage,
    private readonly actor: Actor,
    private readonly services: Services,
    private readonly refuse: (of: ClientMessage['type'], error: unknown) => void,
  ) {}

  async begin(): Promise<void> {
    const { runId, agentId, hold, follower } = this.to;
    const { agents } = await this.services.projector.status({ run: runId });
    if (!agents.some((agent) => agent.agentId === agentId)) throw new Refusal('agent_unknown');
    // The run's first event already says who launched it. Watching goes on without a supervisor, so it does not wait.
    if (!follower) void this.record('TerminalAttached');
    if (!hold) return;
    this.mayHold = true;
    await this.hand('HoldHand');
    this.renewal = setInterval(() => void this.renew(), RENEW_HAND_MS);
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
    await this.services.supervisor.resize({ runId, agentId, actor: this.actor, size }).catch(() => undefined);
  }

  async end(): Promise<void> {
    clearInterval(this.renewal);
    await this.typing;
    // If this is lost, the hand's lease runs out.
    if (this.mayHold) await this.hand('ReleaseHand').catch(() => undefined);
    if (!this.to.follower) await this.record('TerminalDetached');
  }

  private async sendKeys(): Promise<void> {
    const { runId, agentId, hold } = this.to;
    while (this.keys) {
      let keys = this.keys.slice(0, KEYS_CHARS_MAX);
      if (keys.length < this.keys.length) keys = keys.replace(/[\ud800-\udbff]$/, '');
      this.keys = this.keys.slice(keys.length);
      this.mayHold = true;
      try {
        await this.services.supervisor.type({
          runId,
          agentId,
          actor: this.actor,
          keys,
          chat: !hold,
          expiresAt: expiry(),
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

  private async renew(): Promise<void> {
    const refusal = await this.hand('RenewHand').then(
      () => undefined,
      (error: unknown) => Refusal.from(error),
    );
    if (refusal?.code !== 'not_holder') return;
    // The lease ran out while a service was away.
    await this.hand('HoldHand').catch((error: unknown) => {
      if (Refusal.from(error)?.code === 'hand_held') this.refuse('attach', error);
    });
  }

  private hand(type: 'HoldHand' | 'RenewHand' | 'ReleaseHand'): Promise<unknown> {
    return this.services.command(this.to.runId, { type, actor: this.actor, agentId: this.to.agentId });
  }

  private record(entry: string): Promise<unknown> {
    const { runId, agentId } = this.to;
    return this.services
      .command(runId, { type: 'RecordEntry', actor: this.actor, agentId, entry })
      .catch(() => undefined);
  }
}
