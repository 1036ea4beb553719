import { randomBytes, timingSafeEqual } from 'node:crypto';
import { createServer, type IncomingMessage } from 'node:http';
import { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import type { Notes } from '#platform/notes';
import type { AmountWritten } from '#terminal';
import type { LaunchContext } from '../launch.js';
import { parseObject, type JsonObject } from '../json.js';
import { descriptorOf } from '../place.js';

/** A request to write a file carries the whole file. */
const BODY_BYTES_MAX = 16 * 1024 * 1024;
const CONNECTIONS_MAX = 128;
/** An OpenTelemetry exporter adds this to the URL that it is given. */
const TELEMETRY_SUFFIX = /\/v1\/(?:logs|metrics|traces)$/;

/** An HTTP request from one of the agent's own hooks, held open until it is answered. */
export interface Callback {
  readonly payload: JsonObject;
  answer(body: JsonObject, deadlineMs: number): Promise<AmountWritten>;
  /** Answers with no decision. */
  release(): void;
  /** Runs the action if the agent closes the connection before it is answered. */
  onAbandoned(action: () => void): void;
}

/** The way back to a hook. */
interface Connection {
  readonly stream: Writable;
  reply(body: string): void;
}

const namesInUse = new WeakMap<LaunchContext, Set<string>>();
const HEADERS = { 'content-type': 'application/json', connection: 'close' };

/**
 * Listens on loopback until the agent exits, and returns the URL. Its random path keeps other callers out. The next
 * runner gives the calls to its own server of this name, so a name must never come to mean another.
 */
export async function serveCallbacks(
  context: LaunchContext,
  handle: (callback: Callback) => void,
  name = 'hooks',
): Promise<string> {
  const taken = namesInUse.get(context) ?? new Set();
  if (taken.has(name)) throw new Error(`Two servers of one launch are both named "${name}".`);
  namesInUse.set(context, taken.add(name));
  const notes = context.notes.at('callbacks').at(name);
  const path = Buffer.from(notes.once('path', () => `/${randomBytes(24).toString('hex')}`));
  const waiting = notes.at('waiting');
  let count = Math.max(0, ...waiting.names.map(Number));
  const take = (payload: JsonObject, connection: Connection, own: Notes, socket: Socket | null) => {
    const { stream } = connection;
    stream.once('close', () => own.clear());
    handle(openCallback(payload, connection, own, context));
    if (!socket || socket.destroyed || !own.areKept) return;
    own.set('payload', payload);
    own.hold('socket', [descriptorOf(socket)]);
  };
  context.onResume(() => {
    for (const own of waiting.names.map((each) => waiting.at(each))) {
      const [payload, [fd] = []] = [own.get<JsonObject>('payload'), own.take('socket')];
      const socket = fd === undefined ? undefined : resumedSocket(fd);
      context.onClose(() => socket?.destroy());
      if (socket && payload)
        take(payload, { stream: socket, reply: (body) => socket.end(wholeReply(body)) }, own, null);
      else own.clear();
    }
  });
  const server = createServer((request, response) => {
    const asked = Buffer.from((request.url ?? '').replace(TELEMETRY_SUFFIX, ''));
    if (request.method !== 'POST' || asked.length !== path.length || !timingSafeEqual(asked, path)) {
      response.writeHead(404, { connection: 'close' }).end();
      return;
    }
    readPayload(request)
      .then((payload) => {
        const reply = (body: string) => response.writeHead(200, HEADERS).end(body);
        if (payload) take(payload, { stream: response, reply }, waiting.at(`${++count}`), request.socket);
        else response.writeHead(400, { connection: 'close' }).end();
      })
      .catch(() => response.destroy());
  });
  server.maxConnections = CONNECTIONS_MAX;
  const port = await context.place.listen(server, name);
  // A failed accept must not end the runner. It loses one callback, which then blocks its call.
  server.on('error', () => undefined);
  context.onClose(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${port}${path.toString()}`;
}

async function readPayload(request: IncomingMessage): Promise<JsonObject | undefined> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    length += chunk.length;
    if (length > BODY_BYTES_MAX) return undefined;
    chunks.push(chunk);
  }
  return parseObject(Buffer.concat(chunks).toString());
}

/** A hook's connection whose request an earlier runner has read. */
function resumedSocket(fd: number): Socket {
  const socket = new Socket({ fd, allowHalfOpen: true }).on('error', () => undefined);
  return socket.on('end', () => socket.writableEnded || socket.destroy()).resume();
}

function wholeReply(body: string): string {
  const headers = Object.entries({ ...HEADERS, 'content-length': Buffer.byteLength(body) });
  return ['HTTP/1.1 200 OK', ...headers.map(([name, value]) => `${name}: ${value}`), '', body].join('\r\n');
}

function openCallback(payload: JsonObject, connection: Connection, notes: Notes, { clock }: LaunchContext): Callback {
  const { stream: response } = connection;
  const isOpen = () => !response.writableEnded && !response.destroyed;
  const end = (body: JsonObject) => {
    // First, so that the next runner never takes an answered hook for one that waits.
    notes.clear();
    connection.reply(`${JSON.stringify(body)}\n`);
  };
  return {
    payload,
    answer(body, deadlineMs) {
      if (!isOpen()) return Promise.resolve('none');
      return new Promise((resolve) => {
        const cancel = clock.after(deadlineMs, () => response.destroy());
        response.once('finish', () => resolve('all'));
        response.once('close', () => {
          cancel();
          resolve('some');
        });
        end(body);
      });
    },
    release() {
      if (isOpen()) end({});
    },
    onAbandoned(action) {
      const check = () => {
        if (!response.writableEnded) action();
      };
      if (response.destroyed) check();
      else response.once('close', check);
    },
  };
}
