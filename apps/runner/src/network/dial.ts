import { once } from 'node:events';
import { isIP, type LookupFunction, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { withoutBrackets } from '#domain/network';
import { connectLending, lendReads } from './lent-reads.js';
import type { Route } from './router.js';
import { splice } from './splice.js';
import { tunnelThrough } from './upstream.js';

/** Node's own 250 ms gives up on an address that is merely far away. */
const ADDRESS_ATTEMPT_MS = 2000;

/** Connects to the route's proxy if it has one, and otherwise to its destination. */
export async function dialFirstHop({ firstHop, addresses, proxy }: Route, signal: AbortSignal): Promise<Socket> {
  const all = addresses.map(withoutBrackets).map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_name, _options, done) => setImmediate(done, null, all);
  const socket = connectLending({
    host: withoutBrackets(firstHop.host),
    port: firstHop.port,
    lookup,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: ADDRESS_ATTEMPT_MS,
    noDelay: true,
  });
  await whenReady(socket, 'connect', signal);
  return proxy?.protocol === 'https:' ? secured(socket, firstHop.host, signal) : socket;
}

/** Connects to the route's destination, through its proxy if it has one. */
export async function dial(route: Route, signal: AbortSignal): Promise<Socket> {
  const socket = await dialFirstHop(route, signal);
  return route.proxy ? tunnelThrough(socket, route.proxy, route.destination, signal) : socket;
}

/** Starts TLS, and checks the certificate against the host. */
export function secured(socket: Socket, host: string, signal: AbortSignal): Promise<Socket> {
  const bare = withoutBrackets(host);
  return whenReady(
    connectTls({ socket, host: bare, ...(!isIP(bare) && { servername: bare }) }),
    'secureConnect',
    signal,
  );
}

async function whenReady(socket: Socket, event: string, signal: AbortSignal): Promise<Socket> {
  // A failure also closes the socket, which is what its users watch for.
  socket.on('error', () => undefined);
  try {
    await once(socket, event, { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** Carries bytes both ways until both sides have ended, or either fails. */
export function join(one: Socket, other: Socket): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.allowHalfOpen = true;
    lendReads(from, (piece, done) => {
      const whenSent = () => to.writableLength === 0 && done();
      to.write(piece, whenSent);
      const { rest } = splice(from, to);
      if (rest.length > 0) to.write(rest, whenSent);
      return to.writableLength === 0;
    });
    const close = () => (from.readableEnded ? to.destroySoon() : to.destroy());
    if (from.destroyed) close();
    else from.once('close', close).pipe(to);
  }
}
