import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientProxy } from '@nestjs/microservices';
import { firstValueFrom, timeout } from 'rxjs';
import { Refusal } from '#domain/refusals';
import type { Service } from '../services/service.js';
import type { Transport } from './transport.js';

const RETRY_MS = 100;

/** The request provably reached nobody. */
export class NeverSent extends Refusal {}

/** One service's outgoing connection to the others. */
export class Link {
  private readonly client: ClientProxy;

  /** `patienceMs` rides out a restart: a request that provably reached nobody is tried again for that long. */
  constructor(
    private readonly transport: Transport,
    private readonly patienceMs = 0,
  ) {
    this.client = transport.client();
  }

  get isInProcess(): boolean {
    return !this.transport.nats;
  }

  async connect(): Promise<void> {
    await this.client.connect();
  }

  /** Every method rejects with a Refusal only. */
  to<Api>(service: Service<Api>, patienceMs = this.patienceMs): Api {
    const methods = Object.entries<number>(service.timeoutsMs).map(([method, timeoutMs]) => {
      const subject = this.transport.subject(`${service.address}.${method}`);
      return [method, (request: object) => this.ask(subject, request, { timeoutMs, patienceMs }, service)];
    });
    return Object.fromEntries(methods) as Api;
  }

  /** Nobody acknowledges this, so it suits only news that is repeated. */
  tell(pattern: string, news: object): void {
    this.client.emit(this.transport.subject(pattern), news).subscribe({ error: () => undefined });
  }

  /** What other processes `tell`. */
  hear(pattern: string, take: (news: unknown) => void): void {
    this.transport.subscribe?.(this.client, this.transport.subject(pattern), take);
  }

  async close(): Promise<void> {
    await this.client.close();
  }

  private async ask<Api>(
    subject: string,
    request: object,
    { timeoutMs, patienceMs }: { readonly timeoutMs: number; readonly patienceMs: number },
    service: Service<Api>,
  ): Promise<unknown> {
    for (let waitedMs = 0; ; waitedMs += RETRY_MS) {
      try {
        const reply = this.client.send<unknown>(subject, request).pipe(timeout(timeoutMs));
        return await firstValueFrom(reply, { defaultValue: undefined });
      } catch (error) {
        // A refusal is a reply, whatever its text looks like.
        const refusal = Refusal.from(error);
        if (refusal) throw refusal;
        if (!this.transport.wasNeverSent(error)) throw new Refusal(service.unavailable);
        if (waitedMs >= patienceMs) throw new NeverSent(service.unavailable);
        await sleep(RETRY_MS);
      }
    }
  }
}
