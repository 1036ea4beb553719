import { once } from 'node:events';
import { request as httpRequest, type ClientRequest, type IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import type { Cancel, Clock } from '#domain/clock';
import { serviceLog } from '#platform/log';
import { logFailure } from '#platform/retry';
import type { AmountWritten } from '#terminal';
import { listIn, objectIn, parseObject, type JsonObject } from '../common/json.js';
import type { AgentPlace } from '../common/place.js';

const log = serviceLog('runner');

const RETRY_MS_MIN = 100;
const RETRY_MS_MAX = 10_000;
/** While it starts, OpenCode can accept a connection and never answer it. */
const CONNECT_MS = 3_000;
const CALL_MS = 30_000;

export interface ApiListener {
  connected(): void;
  event(type: string, properties: JsonObject): void;
  /** Events may have been missed, so nothing is known of what was pending. */
  disconnected(): void;
}

/** The HTTP API that OpenCode serves beside its TUI. */
export class OpenCodeApi {
  private stream: ClientRequest | undefined;
  private cancelRetry: Cancel | undefined;
  private closed = false;

  constructor(
    private readonly address: { readonly port: number; readonly auth: string },
    private readonly place: Pick<AgentPlace, 'connect'>,
    private readonly clock: Clock,
    private readonly listener: ApiListener,
  ) {}

  /** Follows the event stream, and reconnects until it is closed, since the port opens some time after the launch. */
  follow(retryMs = RETRY_MS_MIN): void {
    const stream = (this.stream = this.request('GET', '/event'));
    const cancelDeadline = this.clock.after(CONNECT_MS, () => stream.destroy());
    let nextRetryMs = Math.min(retryMs * 1.1, RETRY_MS_MAX);
    stream.on('response', (response) => {
      if (response.statusCode !== 200) {
        stream.destroy();
        return;
      }
      cancelDeadline();
      nextRetryMs = RETRY_MS_MIN;
      this.readEvents(response);
      this.readPending();
      this.listener.connected();
    });
    stream.on('close', () => {
      cancelDeadline();
      this.listener.disconnected();
      if (!this.closed) this.cancelRetry = this.clock.after(retryMs, () => this.follow(nextRetryMs));
    });
    stream.end();
  }

  /** Resolves to `none` only if OpenCode refused the reply. After a timeout or a 5xx it may have been taken. */
  reply(id: string, body: JsonObject, deadlineMs: number): Promise<AmountWritten> {
    return new Promise((resolve) => {
      const request = this.request('POST', `/permission/${encodeURIComponent(id)}/reply`);
      const cancel = this.clock.after(deadlineMs, () => request.destroy());
      request.on('response', (response) => {
        const status = response.resume().statusCode ?? 500;
        resolve(status < 300 ? 'all' : status < 500 ? 'none' : 'some');
      });
      request.on('error', (error: NodeJS.ErrnoException) => resolve(error.code === 'ECONNREFUSED' ? 'none' : 'some'));
      request.on('close', () => {
        cancel();
        resolve('some');
      });
      request.end(JSON.stringify(body));
    });
  }

  /** Sends one request, never twice, and resolves to the JSON of the response, if it has any. */
  async call(method: string, path: string, body?: JsonObject): Promise<unknown> {
    const request = this.request(method, path);
    const cancel = this.clock.after(CALL_MS, () => request.destroy());
    try {
      const [response] = (await once(request.end(body && JSON.stringify(body)), 'response')) as [IncomingMessage];
      const reply = await text(response);
      if ((response.statusCode ?? 500) >= 300) throw new Error(`OpenCode refused ${method} ${path}.`);
      return reply ? (JSON.parse(reply) as unknown) : undefined;
    } finally {
      cancel();
    }
  }

  close(): void {
    this.closed = true;
    this.cancelRetry?.();
    this.stream?.destroy();
  }

  private readEvents(response: IncomingMessage): void {
    createInterface({ input: response })
      // A broken stream also closes its request, and `follow` then reconnects.
      .on('error', () => undefined)
      .on('line', (line) => {
        const event = line.startsWith('data:') ? parseObject(line.slice('data:'.length)) : undefined;
        if (typeof event?.type === 'string') this.listener.event(event.type, objectIn(event.properties));
      });
  }

  private readPending(): void {
    this.call('GET', '/permission')
      .then((pending) => listIn(pending).forEach((asked) => this.listener.event('permission.asked', objectIn(asked))))
      // The requests that are missed this way still have their dialogs on the screen.
      .catch(logFailure(log, "Reading OpenCode's pending requests"));
  }

  private request(method: string, path: string): ClientRequest {
    const headers = { 'content-type': 'application/json' };
    const createConnection = () => this.place.connect(this.address.port);
    const request = httpRequest({ host: '127.0.0.1', ...this.address, method, path, headers, createConnection });
    // An error is followed by a close, which is where it is handled.
    return request.on('error', () => undefined);
  }
}
