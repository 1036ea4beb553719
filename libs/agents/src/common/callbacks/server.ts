import { randomBytes, timingSafeEqual } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AmountWritten } from '#terminal';
import type { LaunchContext } from '../launch.js';
import { parseObject, type JsonObject } from '../json.js';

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

/** Listens on loopback until the agent exits, and returns the URL. Its random path keeps other callers out. */
export async function serveCallbacks(context: LaunchContext, handle: (callback: Callback) => void): Promise<string> {
  const path = Buffer.from(`/${randomBytes(24).toString('hex')}`);
  const server = createServer((request, response) => {
    const asked = Buffer.from((request.url ?? '').replace(TELEMETRY_SUFFIX, ''));
    if (request.method !== 'POST' || asked.length !== path.length || !timingSafeEqual(asked, path)) {
      response.writeHead(404, { connection: 'close' }).end();
      return;
    }
    readPayload(request)
      .then((payload) => {
        if (payload) handle(openCallback(payload, response, context));
        else response.writeHead(400, { connection: 'close' }).end();
      })
      .catch(() => response.destroy());
  });
  server.maxConnections = CONNECTIONS_MAX;
  const port = await context.place.listen(server);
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

function openCallback(payload: JsonObject, response: ServerResponse, { clock }: LaunchContext): Callback {
  const isOpen = () => !response.writableEnded && !response.destroyed;
  const end = (body: JsonObject) =>
    response
      .writeHead(200, { 'content-type': 'application/json', connection: 'close' })
      .end(`${JSON.stringify(body)}\n`);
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
