import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

export interface Relay {
  readonly port: number;
  /** Changes what the server sends. Returning 'cut' drops it and breaks the connection. */
  onReply: (bytes: Buffer) => Buffer | 'cut';
  /** Passes nothing more on, over the connections that exist. */
  stall(): void;
  stop(): Promise<void>;
}

/** Stands between a client and a server that the test started on a loopback port. */
export async function startRelay(serverPort: number): Promise<Relay> {
  const sockets = new Set<Socket>();
  const listener = createServer({ noDelay: true }, (client) => {
    const server = connect({ port: serverPort, host: '127.0.0.1', noDelay: true });
    const cut = () => [client, server].forEach((socket) => socket.destroy());
    for (const socket of [client, server]) sockets.add(socket.on('error', cut).on('close', cut));
    client.pipe(server);
    server.on('data', (bytes) => {
      const reply = relay.onReply(bytes);
      if (reply === 'cut') cut();
      else client.write(reply);
    });
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const relay: Relay = {
    port: (listener.address() as AddressInfo).port,
    onReply: (bytes) => bytes,
    stall() {
      for (const socket of sockets) socket.unpipe().pause();
    },
    async stop() {
      for (const socket of sockets) socket.destroy();
      await once(listener.close(), 'close');
    },
  };
  return relay;
}
