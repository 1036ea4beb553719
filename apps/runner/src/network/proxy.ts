import type { IncomingMessage, Server } from 'node:http';
import type { Socket } from 'node:net';
import { destinationOf, destinationOfUrl, type Destination } from '#domain/network';
import { Blocked, replyTo } from './blocked.js';
import { dial, join } from './dial.js';
import { endToEnd, serveInside, writeHeadOf, type Forwarder } from './forward.js';
import { relayBody } from './relay-body.js';
import type { FindRoute } from './router.js';

/** The HTTP proxy that is a confined program's only way out. It does not look inside a tunnel. */
export function proxyServer(findRoute: FindRoute, forwarder: Forwarder): Server {
  const server = serveInside(async (incoming, reply, signal) => {
    const url = URL.parse(incoming.url ?? '');
    const destination = url && /^https?:$/.test(url.protocol) ? destinationOfUrl(url) : undefined;
    if (!url || !destination) throw new Blocked('This is a proxy, which needs a whole http:// URL, or CONNECT.', 400);
    const route = await findRoute({ destination, isPlain: url.protocol === 'http:', signal });
    const response = await forwarder.send(incoming, { url, route, headers: endToEnd(incoming.headers), signal });
    writeHeadOf(response, response.headers, reply);
    await relayBody(response, reply);
  });
  return server.on('connect', ({ url = '' }: IncomingMessage, client: Socket, head: Buffer) => {
    client.on('error', () => undefined).unshift(head);
    tunnel(client, destinationOf(url), findRoute).catch((error: unknown) => refuse(client, error));
  });
}

async function tunnel(client: Socket, destination: Destination | undefined, findRoute: FindRoute): Promise<void> {
  if (!destination) throw new Blocked('CONNECT needs a host and a port, such as example.com:443.', 400);
  const waiting = new AbortController();
  const { signal } = waiting;
  const giveUp = () => waiting.abort();
  client.once('end', giveUp).once('close', giveUp);
  const route = await findRoute({ destination, signal });
  signal.throwIfAborted();
  const remote = await dial(route, signal);
  client.write('HTTP/1.1 200 Connection established\r\n\r\n');
  join(client, remote);
}

function refuse(client: Socket, error: unknown): void {
  const { status, phrase, headers, body } = replyTo(error);
  const lines = [`HTTP/1.1 ${status} ${phrase}`, ...Object.entries(headers).map((header) => header.join(': '))];
  // Bytes that were left unread would reset the connection, and lose the reply.
  client.resume().end(`${lines.join('\r\n')}\r\n\r\n${body}`);
}
