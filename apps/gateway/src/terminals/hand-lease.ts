import type { HandMessage } from '#contracts/api/socket';
import type { Actor } from '#domain/actor';
import { Refusal } from '#domain/refusals';
import type { BackendService } from '../shared/backend.service.js';

const RENEW_MS = 2000;

const COMMANDS = { take: 'HoldHand', release: 'ReleaseHand', request: 'RequestHand', decline: 'DeclineHand' } as const;

/** Renews one connection's lease on a terminal, for as long as it holds the hand or has asked for it. */
export class HandLease {
  /** Whether it may hold the hand at all, by a key or otherwise, and so has something to release. */
  touched = false;
  private wish: 'none' | 'asked' | 'holding' = 'none';
  private renewal: NodeJS.Timeout | undefined;
  /** A renewal that overtook a release would take the hand again. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly of: { readonly runId: string; readonly agentId: string },
    private readonly actor: Actor,
    private readonly backend: BackendService,
    private readonly lost: (refusal: Refusal) => void,
  ) {}

  /** Keys of someone who means to hold the hand must not take it for a mere sentence. */
  get isHeld(): boolean {
    return this.wish === 'holding';
  }

  act({ action, to = '' }: Pick<HandMessage, 'action' | 'to'>): Promise<void> {
    return this.inTurn(async () => {
      this.touched = true;
      // Even if the release is lost, the lease then runs out.
      if (action === 'release') this.wish = 'none';
      const { runId, agentId } = this.of;
      if (action === 'grant') await this.backend.command(runId, { type: 'GrantHand', actor: this.actor, agentId, to });
      else await this.command(COMMANDS[action]);
      if (action === 'take') this.wish = 'holding';
      if (action === 'grant') this.wish = 'none';
      if (action === 'request' && this.wish === 'none') this.wish = 'asked';
      this.renewal ??= setTimeout(() => void this.inTurn(() => this.renew()), RENEW_MS);
    });
  }

  async end(): Promise<void> {
    if (this.touched) await this.act({ action: 'release' }).catch(() => undefined);
  }

  private async renew(): Promise<void> {
    this.renewal = undefined;
    if (this.wish === 'none') return;
    const refusal = await refusalIn(this.command('RenewHand'));
    if (this.wish === 'asked') await this.learnAnswer(refusal === undefined);
    // The lease ran out while a service was away.
    else if (refusal?.code === 'not_holder') await this.takeAgain();
    this.renewal = setTimeout(() => void this.inTurn(() => this.renew()), RENEW_MS);
  }

  private async learnAnswer(isRenewed: boolean): Promise<void> {
    const { runId, agentId } = this.of;
    const run = await this.backend.projector.status({ run: runId }).catch(() => undefined);
    const { hand, handRequest } = run?.agents.find((agent) => agent.agentId === agentId) ?? {};
    const { connection } = this.actor;
    if (hand?.connection === connection && hand.mode === 'hold') this.wish = 'holding';
    else if (run && !isRenewed && handRequest?.connection !== connection) this.wish = 'none';
  }

  private async takeAgain(): Promise<void> {
    const refusal = await refusalIn(this.command('HoldHand'));
    if (refusal?.code !== 'hand_held') return;
    this.wish = 'none';
    this.lost(refusal);
  }

  private command(type: 'RenewHand' | (typeof COMMANDS)[keyof typeof COMMANDS]): Promise<unknown> {
    return this.backend.command(this.of.runId, { type, actor: this.actor, agentId: this.of.agentId });
  }

  private inTurn(task: () => Promise<void>): Promise<void> {
    const done = this.turn.then(task);
    this.turn = done.catch(() => undefined);
    return done;
  }
}

function refusalIn(command: Promise<unknown>): Promise<Refusal | undefined> {
  return command.then(
    () => undefined,
    (error: unknown) => Refusal.from(error) ?? new Refusal('internal_error'),
  );
}
