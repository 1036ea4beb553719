import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '#domain/refusals';
import type { Service } from '#contracts/messages/service';
import type { Connection, Transport } from '../transport/transport.js';

const RETRY_MS = 100;

/** The request provably reached nobody. */
export class NeverSent extends Refusal {}

/** One service's outgoing connection to the others. */
export class RpcClient {
  readonly isInProcess: boolean;
  private readonly connection: Connection;

  /** `patienceMs` rides out a restart: a request that provably reached nobody is tried again for that long. */
  constructor(
    transport: Transport,
    private readonly patienceMs = 0,
  ) {
    this.isInProcess = !transport.nats;
    this.connection = transport.connection();
  }

  connect(): Promise<void> {
    return this.connection.open();
  }

  /** Every method rejects with a Refusal only. */
  to<Api>(service: Service<Api>, patienceMs = this.patienceMs): Api {
    const methods = Object.entries<number>(service.timeoutsMs).map(([method, timeoutMs]) => {
      const pattern = `${service.address}.${method}`;
      return [method, (request: object) => this.request(pattern, request, { timeoutMs, patienceMs }, service)];
    });
    return Object.fromEntries(methods) as Api;
  }

  /** Nobody acknowledges this, so it suits only news that is repeated. */
  emit(pattern: string, news: object): void {
    this.connection.emit(pattern, news);
  }

  /** What other processes `tell`. */
  subscribe(pattern: string, take: (news: unknown) => void): void {
    this.connection.subscribe?.(pattern, take);
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  private async request<Api>(
    pattern: string,
    request: object,
    { timeoutMs, patienceMs }: { readonly timeoutMs: number; readonly patienceMs: number },
    service: Service<Api>,
  ): Promise<unknown> {
    for (let waitedMs = 0; ; waitedMs += RETRY_MS) {
      try {
        return await this.connection.request(pattern, request, timeoutMs);
      } catch (error) {
        // A refusal is a reply, whatever its text looks like.
        const refusal = Refusal.from(error);
        if (refusal) throw refusal;
        if (!this.connection.wasNeverSent(error)) throw new Refusal(service.unavailable);
        if (waitedMs >= patienceMs) throw new NeverSent(service.unavailable);
        await sleep(RETRY_MS);
      }
    }
  }
}
