import {
  ClientProxy,
  type CustomTransportStrategy,
  type ReadPacket,
  Server,
  type WritePacket,
} from '@nestjs/microservices';
import type { Transport } from './transport.js';

type Handle = (data: unknown, reply: (packet: WritePacket) => void) => void;
type Routes = Map<string, Handle>;

class NobodyListens extends Error {}

class InProcessServer extends Server implements CustomTransportStrategy {
  constructor(
    private readonly routes: Routes,
    private readonly address: string,
  ) {
    super();
  }

  listen(ready: () => void): void {
    for (const [pattern, handler] of this.messageHandlers) {
      this.routes.set(`${this.address}.${pattern}`, (data, reply) => {
        this.send(this.transformToObservable(handler(data)), reply);
      });
    }
    ready();
  }

  close(): void {
    for (const pattern of this.messageHandlers.keys()) this.routes.delete(`${this.address}.${pattern}`);
  }

  on(): void {
    // There is no connection, so there are no connection events.
  }

  unwrap(): never {
    throw new Error('The in-process transport has no driver.');
  }
}

class InProcessClient extends ClientProxy {
  constructor(private readonly routes: Routes) {
    super();
  }

  connect(): Promise<void> {
    return Promise.resolve();
  }

  close(): void {
    // There is no connection to close.
  }

  unwrap(): never {
    throw new Error('The in-process transport has no driver.');
  }

  protected publish({ pattern, data }: ReadPacket<unknown>, reply: (packet: WritePacket) => void): () => void {
    const handle = this.routes.get(String(pattern));
    if (handle) handle(data, reply);
    else reply({ err: new NobodyListens() });
    return () => undefined;
  }

  protected dispatchEvent<Result>({ pattern, data }: ReadPacket<unknown>): Promise<Result> {
    this.routes.get(String(pattern))?.(data, () => undefined);
    return Promise.resolve(undefined as Result);
  }
}

/** Messages are handed over uncopied, which is safe because every one of them is read-only. */
export function inProcessTransport(): Transport {
  const routes: Routes = new Map();
  return {
    server: (address) => new InProcessServer(routes, address),
    client: () => new InProcessClient(routes),
    subject: (pattern) => pattern,
    wasNeverSent: (error) => error instanceof NobodyListens,
  };
}
