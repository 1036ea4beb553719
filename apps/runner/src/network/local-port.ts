import { createServer, type Server } from 'node:net';
import { dial, join } from './dial.js';
import { CONNECTIONS_MAX } from './forward.js';
import type { Router } from './router.js';

/** Carries each connection to the same port of this machine's own loopback, whatever its protocol. */
export function localPortServer(port: number, router: Router): Server {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const waiting = new AbortController();
    const { signal } = waiting;
    client.on('error', () => undefined).once('close', () => waiting.abort());
    router
      .route({ destination: { host: 'localhost', port }, standing: 'chosen', signal })
      .then(async (route) => join(client, await dial(route, signal)))
      .catch(() => client.resetAndDestroy());
  });
  server.maxConnections = CONNECTIONS_MAX;
  return server;
}
