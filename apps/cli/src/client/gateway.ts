import { type IncomingMessage, request, type RequestOptions } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { CONNECTION_HEADER } from '#contracts/connection-header';
import { describeError, errorCode } from '#contracts/system';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import { Refusal } from '#domain/refusals';
import { Failure } from '../output/failure.js';

/** Above the longest that the gateway waits for a service. */
const REPLY_WITHIN_MS = 40_000;
const RESTART_WITHIN_MS = 10_000;
const HEALTH_WITHIN_MS = 3000;
const RETRY_MS = 100;

/** A path whose values stay values, whatever characters they hold. */
export function route(parts: TemplateStringsArray, ...values: readonly (string | number)[]): string {
  return String.raw(parts, ...values.map((value) => encodeURIComponent(String(value).toWellFormed())));
}

export class Gateway {
  readonly headers: Readonly<Record<string, string>>;

  /** `mayReturn` says whether a refused connection is worth another try, as while the gateway is being restarted. */
  constructor(
    readonly url: string,
    token: string,
    readonly mayReturn: () => boolean,
  ) {
    const connection = `${process.pid}.${Date.now()}.${Math.random()}`;
    this.headers = { authorization: `Bearer ${token}`, [CONNECTION_HEADER]: connection };
  }

  get<Reply>(path: string): Promise<Reply> {
    return this.call('GET', path);
  }

  post<Reply>(path: string, body: object = {}): Promise<Reply> {
    const text = JSON.stringify(body);
    return Buffer.byteLength(text) > REQUEST_BYTES_MAX
      ? Promise.reject(new Refusal('request_too_large'))
      : this.call('POST', path, text);
  }

  /** Whether it takes a connection and then says nothing. One that refuses it may be only restarting. */
  isStalled(): Promise<boolean> {
    const health = this.exchange({ path: '/api/health', timeout: HEALTH_WITHIN_MS }, undefined);
    return health.then(
      () => false,
      (error: unknown) => errorCode(error) !== 'ECONNREFUSED',
    );
  }

  private async call<Reply>(method: string, path: string, body?: string): Promise<Reply> {
    for (const giveUpAt = Date.now() + RESTART_WITHIN_MS; ;) {
      try {
        return await this.exchange<Reply>({ method, path }, body);
      } catch (error) {
        if (error instanceof Refusal || error instanceof Failure) throw error;
        // A command that may have arrived is never sent again.
        if (method !== 'GET' && errorCode(error) !== 'ECONNREFUSED') {
          throw new Failure(
            'outcome_unknown',
            `The connection to ${this.url} broke, so it is not known whether the request was carried out. Look at \`belay status\` and \`belay prompts\` before you try again.`,
          );
        }
        if (Date.now() > giveUpAt || !this.mayReturn()) {
          throw new Refusal(
            'server_unavailable',
            `No Belay server answers at ${this.url} (${describeError(error)}). Start one with \`belay up\`.`,
          );
        }
        await sleep(RETRY_MS);
      }
    }
  }

  private async exchange<Reply>(target: RequestOptions, body: string | undefined): Promise<Reply> {
    const send = this.url.startsWith('https:') ? (await import('node:https')).request : request;
    const options = { timeout: REPLY_WITHIN_MS, ...target, headers: this.headers, agent: false };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = send(this.url, options, resolve).on('error', reject);
      outgoing.on('timeout', () => outgoing.destroy(new Error('no reply in time'))).end(body);
    });
    const reply = parse((await response.setEncoding('utf8').toArray()).join(''));
    const { statusCode = 0 } = response;
    if (reply && statusCode < 300) return reply as Reply;
    throw (
      Refusal.from(reply && 'error' in reply ? reply.error : undefined) ??
      new Failure('not_belay', `${this.url} answered with status ${statusCode}, and not as Belay does. Check --url.`)
    );
  }
}

function parse(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}
