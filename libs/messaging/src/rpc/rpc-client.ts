import { Refusal } from '#domain/refusals';
import type { Service } from '#contracts/messages/service';
import { retry } from '#platform/retry';
import { type Connection, type Transport, Unreachable } from '../transport/transport.js';

const RETRY_MS = 100;

/** The refusal for a request that provably reached nobody. */
export class NeverSent extends Refusal {}

/** One service's outgoing connection to the others. */
export class RpcClient {
  readonly isInProcess: boolean;
  private readonly connection: Connection;

  /** A request that provably reached nobody is sent again for `retryForMs`, which rides out a service's restart. */
  constructor(
    transport: Transport,
    private readonly retryForMs = 0,
  ) {
    this.isInProcess = !transport.nats;
    this.connection = transport.connection();
  }

  connect(): Promise<void> {
    return this.connection.open();
  }

  /** The service's API as an object, whose methods reject only with a Refusal. */
  to<Api>(service: Service<Api>, retryForMs = this.retryForMs): Api {
    const methods = Object.entries<number>(service.timeoutsMs).map(([method, timeoutMs]) => {
      const pattern = `${service.address}.${method}`;
      return [method, (request: object) => this.request(pattern, request, { timeoutMs, retryForMs }, service)];
    });
    return Object.fromEntries(methods) as Api;
  }

  /** Nobody acknowledges an event, so this suits only what is repeated or can be lost. */
  emit(pattern: string, event: object): void {
    this.connection.emit(pattern, event);
  }

  /** Receives what other processes emit. */
  subscribe(pattern: string, listener: (event: unknown) => void): void {
    this.connection.subscribe?.(pattern, listener);
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  private request<Api>(
    pattern: string,
    request: object,
    { timeoutMs, retryForMs }: { readonly timeoutMs: number; readonly retryForMs: number },
    { unavailable }: Service<Api>,
  ): Promise<unknown> {
    const send = () => this.connection.request(pattern, request, timeoutMs);
    const retryIf = (error: unknown) => error instanceof Unreachable;
    const options = { what: `sending ${pattern}`, forMs: retryForMs, everyMs: RETRY_MS, retryIf, finishLastTry: true };
    return retry(send, options).catch((error: unknown) => {
      throw Refusal.from(error) ?? (retryIf(error) ? new NeverSent(unavailable) : new Refusal(unavailable));
    });
  }
}
