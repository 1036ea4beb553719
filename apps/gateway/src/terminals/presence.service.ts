import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Presence } from '#contracts/api/overview';
import { PRESENCE_SUBJECT } from '#contracts/subjects';
import { RpcClient } from '#messaging/rpc/rpc-client';

const BROADCAST_EVERY_MS = 1000;
const FORGET_AFTER_MS = 4000;

interface Broadcast {
  readonly gateway: string;
  readonly present: readonly Presence[];
}

/** Who is connected, to this gateway or another. Each repeats its list, so the list of one that has died expires. */
@Injectable()
export class PresenceService {
  private readonly id = randomUUID();
  private readonly local = new Set<Presence>();
  private readonly remote = new Map<string, Broadcast & { readonly receivedAt: number }>();

  constructor(private readonly rpc: RpcClient) {
    rpc.subscribe(PRESENCE_SUBJECT, (message) => {
      const other = message as Broadcast;
      if (other.gateway !== this.id) this.remote.set(other.gateway, { ...other, receivedAt: performance.now() });
    });
    setInterval(() => this.local.size > 0 && this.broadcast(), BROADCAST_EVERY_MS).unref();
  }

  get present(): Presence[] {
    for (const [id, { receivedAt }] of this.remote)
      if (performance.now() - receivedAt > FORGET_AFTER_MS) this.remote.delete(id);
    return [...this.local, ...Array.from(this.remote.values(), ({ present }) => present).flat()];
  }

  /** Returns the function that removes it again. */
  add(presence: Presence): () => void {
    this.local.add(presence);
    return () => {
      this.local.delete(presence);
      if (this.local.size === 0) this.broadcast();
    };
  }

  private broadcast(): void {
    this.rpc.emit(PRESENCE_SUBJECT, { gateway: this.id, present: [...this.local] } satisfies Broadcast);
  }
}
