import type { HandMessage } from '#contracts/api/socket';
import type { Actor } from '#domain/actor';
import { Refusal } from '#domain/refusals';
import { logFailure } from '#platform/retry';
import type { BackendService } from '../shared/backend.service.js';

const RENEW_MS = 2000;

const COMMANDS = { take: 'HoldHand', release: 'ReleaseHand', request: 'RequestHand', decline: 'DeclineHand' } as const;

/** The hand is the right to type in a terminal. This renews a connection's lease while it holds the hand or asks for it. */
export class HandLease {
  /** True once the connection may have got the hand, by typing or by asking. */
  needsRelease = false;
  private state: 'none' | 'asked' | 'holding' = 'none';
  private renewal: NodeJS.Timeout | undefined;
  /** Commands go one at a time, since a renewal that overtook a release would take the hand again. */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly terminal: { readonly runId: string; readonly agentId: string },
    private readonly actor: Actor,
    private readonly backend: BackendService,
    private readonly onLost: (refusal: Refusal) => void,
  ) {}

  /** True if this connection means to hold the hand. Only keys from one that does not may take it briefly, to chat. */
  get isHeld(): boolean {
    return this.state === 'holding';
  }

  act({ action, to = '' }: Pick<HandMessage, 'action' | 'to'>): Promise<void> {
    return this.enqueue(async () => {
      this.needsRelease = true;
      // Renewals stop first, so that the lease runs out even if the release is lost.
      if (action === 'release') this.state = 'none';
      const { runId, agentId } = this.terminal;
      if (action === 'grant') await this.backend.command(runId, { type: 'GrantHand', actor: this.actor, agentId, to });
      else await this.command(COMMANDS[action]);
      if (action === 'take') this.state = 'holding';
      if (action === 'grant') this.state = 'none';
      if (action === 'request' && this.state === 'none') this.state = 'asked';
      this.renewal ??= setTimeout(() => void this.enqueue(() => this.renew()), RENEW_MS);
    });
  }

  async end(): Promise<void> {
    if (this.needsRelease)
      await this.act({ action: 'release' }).catch(logFailure(this.backend.log, 'Releasing the hand'));
  }

  private async renew(): Promise<void> {
    this.renewal = undefined;
    if (this.state === 'none') return;
    const refusal = await refusalIn(this.command('RenewHand'));
    if (this.state === 'asked') await this.checkRequest(refusal === undefined);
    // The lease ran out while a service was away.
    else if (refusal?.code === 'not_holder') await this.takeAgain();
    this.renewal = setTimeout(() => void this.enqueue(() => this.renew()), RENEW_MS);
  }

  private async checkRequest(isRenewed: boolean): Promise<void> {
    const { runId, agentId } = this.terminal;
    const run = await this.backend.projector
      .status({ run: runId })
      .catch(logFailure(this.backend.log, 'Checking a request for the hand'));
    const { hand, handRequest } = run?.agents.find((agent) => agent.agentId === agentId) ?? {};
    const { connection } = this.actor;
    if (hand?.connection === connection && hand.mode === 'hold') this.state = 'holding';
    else if (run && !isRenewed && handRequest?.connection !== connection) this.state = 'none';
  }

  private async takeAgain(): Promise<void> {
    const refusal = await refusalIn(this.command('HoldHand'));
    if (refusal?.code !== 'hand_held') return;
    this.state = 'none';
    this.onLost(refusal);
  }

  private command(type: 'RenewHand' | (typeof COMMANDS)[keyof typeof COMMANDS]): Promise<unknown> {
    return this.backend.command(this.terminal.runId, { type, actor: this.actor, agentId: this.terminal.agentId });
  }

  private enqueue(task: () => Promise<void>): Promise<void> {
    const done = this.queue.then(task);
    // The caller gets the failure. The next task runs either way.
    this.queue = done.catch(() => undefined);
    return done;
  }
}

function refusalIn(command: Promise<unknown>): Promise<Refusal | undefined> {
  return command.then(
    () => undefined,
    (error: unknown) => Refusal.from(error) ?? new Refusal('internal_error'),
  );
}
