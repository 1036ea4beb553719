import { type CustomTransportStrategy, Server } from '@nestjs/microservices';
import { firstValueFrom, isObservable } from 'rxjs';
import { serviceLog } from '#platform/log';
import { logFailure, withDeadline } from '#platform/retry';
import { type Connection, type Transport, Unreachable } from './transport.js';

type Routes = Map<string, (message: object) => Promise<unknown>>;

class InProcessServer extends Server implements CustomTransportStrategy {
  readonly isInProcess = true;

  constructor(
    private readonly routes: Routes,
    private readonly address: string,
  ) {
    super();
  }

  listen(ready: () => void): void {
    for (const [pattern, handler] of this.messageHandlers) this.routes.set(`${this.address}.${pattern}`, handler);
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

/** Calls Nest's handlers, pipes and filters included, without its client, whose streams cost more than a decision. */
function connectionTo(routes: Routes): Connection {
  async function handle(pattern: string, message: object): Promise<unknown> {
    // As over a network, the caller finishes its step before the handler begins.
    await Promise.resolve();
    const handler = routes.get(pattern);
    if (!handler) throw new Unreachable();
    const result = await handler(message);
    return isObservable(result) ? firstValueFrom(result, { defaultValue: undefined }) : result;
  }
  return {
    open: () => Promise.resolve(),
    request: (pattern, request, timeoutMs) => withDeadline(handle(pattern, request), timeoutMs),
    emit: (pattern, event) => void handle(pattern, event).catch(logFailure(serviceLog('belay'), `Emitting ${pattern}`)),
    close: () => Promise.resolve(),
  };
}

/** Messages are handed over uncopied, which is safe because every one of them is read-only. */
export function inProcessTransport(): Transport {
  const routes: Routes = new Map();
  return { server: (address) => new InProcessServer(routes, address), connection: () => connectionTo(routes) };
}
