import { type Agent, type IncomingMessage, request, type RequestOptions } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { CONNECTION_HEADER } from '#contracts/api/connection-header';
import { describeError, errorCode } from '#platform/errors';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import { Refusal } from '#domain/refusals';
import { Failure } from '#platform/failure';

/** Above the longest that the gateway waits for a service. */
const REPLY_WITHIN_MS = 90_000;
const RESTART_WITHIN_MS = 10_000;
const HEALTH_WITHIN_MS = 3000;
const RETRY_MS = 100;

/** A path whose values stay values, whatever characters they hold. */
export function route(parts: TemplateStringsArray, ...values: readonly (string | number)[]): string {
  return String.raw(parts, ...values.map((value) => encodeURIComponent(String(value).toWellFormed())));
}

export class Gateway {
  readonly headers: Readonly<Record<string, string>>;

  private hasAnswered = false;

  /** `isRunning` is for a server whose process can be looked at. */
  constructor(
    readonly url: string,
    token: string,
    private readonly isRunning?: () => boolean,
    private readonly certificateFile?: string,
  ) {
    // It only tells the holders of one token apart, which is not worth loading node:crypto for at each start.
    const connection = `${process.pid}.${Date.now()}.${Math.random()}`;
    this.headers = { authorization: `Bearer ${token}`, [CONNECTION_HEADER]: connection };
  }

  /** Whether a refused connection is worth another try, as while the gateway is being restarted. */
  mayReturn(): boolean {
    return this.isRunning?.() ?? this.hasAnswered;
  }

  get<Reply>(path: string): Promise<Reply> {
    return this.call('GET', path);
  }

  /** Unless `waits` is false, it waits for a gateway that is being restarted. */
  post<Reply>(path: string, body: object = {}, { waits = true } = {}): Promise<Reply> {
    const text = JSON.stringify(body);
    return Buffer.byteLength(text) > REQUEST_BYTES_MAX
      ? Promise.reject(new Refusal('request_too_large'))
      : this.call('POST', path, text, waits);
  }

  /** A reply that is too long to hold in memory. */
  stream(path: string): Promise<IncomingMessage> {
    return this.patiently('GET', () => this.open({ path }, undefined));
  }

  async agent(): Promise<Agent | undefined> {
    if (!this.url.startsWith('https:') || this.certificateFile === undefined) return undefined;
    return new (await import('./pinned-agent.js')).PinnedAgent(this.certificateFile);
  }

  /** Whether it takes a connection and then says nothing. One that refuses it may be only restarting. */
  isStalled(): Promise<boolean> {
    const health = this.exchange({ path: '/api/health', timeout: HEALTH_WITHIN_MS }, undefined);
    return health.then(
      () => false,
      (error: unknown) => errorCode(error) !== 'ECONNREFUSED',
    );
  }

  private call<Reply>(method: string, path: string, body?: string, waits?: boolean): Promise<Reply> {
    return this.patiently(method, () => this.exchange<Reply>({ method, path }, body), waits);
  }

  private async patiently<Reply>(method: string, ask: () => Promise<Reply>, waits = true): Promise<Reply> {
    for (const giveUpAt = Date.now() + RESTART_WITHIN_MS; ;) {
      try {
        return await ask();
      } catch (error) {
        if (error instanceof Refusal || error instanceof Failure) throw error;
        if (/CERT|UNABLE_TO_VERIFY|EPROTO/.test(String(errorCode(error)))) {
          throw new Failure(
            'tls_failed',
            `${this.url} cannot be trusted, so nothing was sent (${describeError(error)}). For a private authority, name its certificate in NODE_EXTRA_CA_CERTS.`,
          );
        }
        // A command that may have arrived is never sent again.
        if (method !== 'GET' && !['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN'].includes(String(errorCode(error)))) {
          throw new Failure(
            'outcome_unknown',
            `The connection to ${this.url} broke, so it is not known whether the request was carried out. Look at \`belay status\` and \`belay prompts\` before you try again.`,
          );
        }
        if (!waits || Date.now() > giveUpAt || !this.mayReturn()) {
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
    const response = await this.open(target, body);
    const reply = await jsonIn(response);
    if (reply) return reply as Reply;
    throw this.notBelay(response);
  }

  private async open(target: RequestOptions, body: string | undefined): Promise<IncomingMessage> {
    const send = this.url.startsWith('https:') ? (await import('node:https')).request : request;
    const options = {
      timeout: REPLY_WITHIN_MS,
      ...target,
      headers: this.headers,
      agent: (await this.agent()) ?? false,
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = send(this.url, options, resolve).on('error', reject);
      outgoing.on('timeout', () => outgoing.destroy(new Error('no reply in time'))).end(body);
    });
    this.hasAnswered = true;
    if ((response.statusCode ?? 0) < 300) return response;
    const reply = await jsonIn(response);
    throw Refusal.from(reply && 'error' in reply ? reply.error : undefined) ?? this.notBelay(response);
  }

  private notBelay({ statusCode = 0 }: IncomingMessage): Failure {
    return new Failure(
      'not_belay',
      `${this.url} answered with status ${statusCode}, and not as Belay does. Check --url.`,
    );
  }
}

async function jsonIn(response: IncomingMessage): Promise<object | undefined> {
  const text = (await response.setEncoding('utf8').toArray()).join('');
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}
