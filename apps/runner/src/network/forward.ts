import { once } from 'node:events';
import { Agent, createServer, request } from 'node:http';
import type { IncomingHttpHeaders, IncomingMessage, RequestOptions, Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { replyTo } from './blocked.js';
import { dial, dialFirstHop, secured } from './dial.js';
import type { Route } from './router.js';
import { proxyHeaders } from './upstream.js';

const HOP_BY_HOP = /^(?:connection|keep-alive|proxy-[\w-]+|te|trailer|upgrade|expect)$/;
const IDLE_OUTWARD_MS = 4000;
/** Longer than clients keep an idle connection, so that none is closed just as it is used. */
const IDLE_INWARD_MS = 120_000;
/** Each takes two of the runner's open files. */
export const CONNECTIONS_MAX = 512;

export type Handler = (incoming: IncomingMessage, reply: ServerResponse, signal: AbortSignal) => Promise<void>;

/** A server for a confined program. `signal` aborts when the program stops waiting, and a failure becomes the reply. */
export function serveInside(handle: Handler): Server {
  // An upload may wait for a person's answer for any time.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: IDLE_INWARD_MS }, (incoming, reply) => {
    const waiting = new AbortController();
    reply.once('close', () => waiting.abort());
    handle(incoming, reply, waiting.signal).catch((error: unknown) => {
      const { status, phrase, headers, body } = replyTo(error);
      if (reply.headersSent) reply.destroy();
      else reply.writeHead(status, phrase, headers).end(body);
    });
  });
  server.maxConnections = CONNECTIONS_MAX;
  return server;
}

/** A message's headers without those that concern only the connection that it came over. */
export function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const listed = (headers.connection ?? '').toLowerCase().split(/\s*,\s*/);
  // Without the header that frames it, a body would be read as a further request.
  const isListed = (name: string) => listed.includes(name) && !['content-length', 'transfer-encoding'].includes(name);
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name) && !isListed(name)));
}

export interface Outgoing {
  readonly url: URL;
  readonly route: Route;
  readonly headers: IncomingHttpHeaders;
  readonly signal: AbortSignal;
}

interface Dialling extends RequestOptions {
  open(): Promise<Socket>;
}

/** Sends one sandbox's HTTP requests on, and keeps their connections for a moment. */
export class Forwarder {
  private readonly pool = Object.assign(new Agent({ keepAlive: true, timeout: IDLE_OUTWARD_MS }), {
    // A connection serves only the requests for which the same addresses were checked.
    getName: ({ host }: Dialling) => host,
    createConnection: (options: Dialling, done: (error: unknown, socket?: Socket) => void) =>
      void options.open().then((socket) => done(null, socket), done),
  });

  /** Resolves to the response once its headers have come. */
  async send(incoming: IncomingMessage, { url, route, headers, signal }: Outgoing): Promise<IncomingMessage> {
    signal.throwIfAborted();
    const isSecure = url.protocol === 'https:';
    const proxy = isSecure ? undefined : route.proxy;
    const options: Dialling = {
      agent: this.pool,
      host: `${url.origin} ${route.addresses.toSorted().join(' ')}`,
      method: incoming.method,
      path: `${proxy ? url.origin : ''}${url.pathname}${url.search}`,
      headers: { ...headers, host: url.host, ...(proxy && proxyHeaders(proxy)) },
      open: async () =>
        isSecure ? secured(await dial(route, signal), route.destination.host, signal) : dialFirstHop(route, signal),
    };
    const outgoing = incoming.pipe(request(options)).on('error', () => undefined);
    signal.addEventListener('abort', () => outgoing.destroy(), { once: true });
    const [response] = (await once(outgoing, 'response', { signal })) as [IncomingMessage];
    return response;
  }

  close(): void {
    this.pool.destroy();
  }
}

/** Begins the reply as the response began. Node frames the body anew. */
export function writeHeadOf(response: IncomingMessage, headers: IncomingHttpHeaders, reply: ServerResponse): void {
  const kept = Object.entries(endToEnd(headers)).filter(([name]) => name !== 'transfer-encoding');
  reply.writeHead(response.statusCode ?? 502, Object.fromEntries(kept)).flushHeaders();
}
