import { randomUUID } from 'node:crypto';
import type { Presence } from '#contracts/api/overview';
import { PRESENCE_SUBJECT } from '#contracts/subjects';
import type { RpcClient } from '#messaging/rpc/rpc-client';

const TELL_EVERY_MS = 1000;
const FORGET_AFTER_MS = 4000;

interface News {
  readonly gateway: string;
  readonly present: readonly Presence[];
}

/** Who is connected, to this gateway or another. The gateways repeat it to each other, so a dead one leaves no ghosts. */
export class PresenceService {
  private readonly id = randomUUID();
  private readonly here = new Set<Presence>();
  private readonly elsewhere = new Map<string, News & { readonly heardAt: number }>();

  constructor(private readonly rpc: RpcClient) {
    rpc.subscribe(PRESENCE_SUBJECT, (heard) => {
      const news = heard as News;
      if (news.gateway !== this.id) this.elsewhere.set(news.gateway, { ...news, heardAt: performance.now() });
    });
    setInterval(() => this.here.size > 0 && this.tell(), TELL_EVERY_MS).unref();
  }

  get present(): Presence[] {
    for (const [id, { heardAt }] of this.elsewhere)
      if (performance.now() - heardAt > FORGET_AFTER_MS) this.elsewhere.delete(id);
    return [...this.here, ...Array.from(this.elsewhere.values(), ({ present }) => present).flat()];
  }

  /** Returns what to call on leaving. */
  arrive(presence: Presence): () => void {
    this.here.add(presence);
    return () => {
      this.here.delete(presence);
      if (this.here.size === 0) this.tell();
    };
  }

  private tell(): void {
    this.rpc.emit(PRESENCE_SUBJECT, { gateway: this.id, present: [...this.here] } satisfies News);
  }
}
