import { type Agent, type IncomingMessage, request, type RequestOptions } from 'node:http';
import { CONNECTION_HEADER } from '#contracts/api/connection-header';
import { type AnyInput, fillPath } from '#contracts/api/fill-path';
import type { InputOf, PathOf, ReplyOf, Route } from '#contracts/api/routes';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import { Refusal } from '#domain/refusals';
import { describeError, errorCode, parseJson } from '#platform/errors';
import { Failure } from '#platform/failure';
import { retry } from '#platform/retry';
import { tooLarge } from './too-large.js';

/** Longer than the gateway ever waits for a service. */
const REPLY_WITHIN_MS = 90_000;
const RESTART_WITHIN_MS = 10_000;
const HEALTH_WITHIN_MS = 3000;
const RETRY_MS = 100;

type Input<R extends Route> = InputOf<R> & {
  /** False fails at once, in place of waiting for a gateway that is being restarted. */
  readonly waits?: boolean;
};

/** The input may be left out if none of it is required. */
type Args<R extends Route> = Partial<Input<R>> extends Input<R> ? [input?: Input<R>] : [input: Input<R>];

/** A server on this machine, whose process can be checked. */
export interface LocalServer {
  isRunning(): boolean;
  /** For one that has died: the URL of the server that has its agents by now, or else whether they wait for one. */
  successor(): Promise<string | boolean>;
}

/** A client of one gateway's HTTP API, typed by route. */
export class Gateway {
  readonly headers: Readonly<Record<string, string>>;

  private hasAnswered = false;

  constructor(
    public url: string,
    token: string,
    private readonly local?: LocalServer,
    private readonly certificateFile?: string,
  ) {
    // This id only distinguishes clients that share a token. It need not be secret, so node:crypto is not loaded for it.
    const connection = `${process.pid}.${Date.now()}.${Math.random()}`;
    this.headers = { authorization: `Bearer ${token}`, [CONNECTION_HEADER]: connection };
  }

  /** Whether a refused connection is worth another try, as while the gateway is being restarted. */
  mayReturn(): boolean {
    return this.local?.isRunning() ?? this.hasAnswered;
  }

  /** Whether a lost terminal is worth another try. If another server has taken the agents over, this turns to it. */
  async mayReconnect(): Promise<boolean> {
    const found = this.mayReturn() || (await this.local?.successor());
    if (typeof found === 'string') this.url = found;
    return Boolean(found);
  }

  get<Path extends PathOf<'GET'>>(path: Path, ...input: Args<`GET ${Path}`>): Promise<ReplyOf<`GET ${Path}`>>;
  get(path: string, input: AnyInput = {}): Promise<unknown> {
    return this.withRetries('GET', input, () => this.exchange({ path: fillPath(path, input) }, undefined));
  }

  post<Path extends PathOf<'POST'>>(path: Path, ...input: Args<`POST ${Path}`>): Promise<ReplyOf<`POST ${Path}`>>;
  post(path: string, input: AnyInput = {}): Promise<unknown> {
    const body = JSON.stringify(input.body ?? {});
    if (Buffer.byteLength(body) > REQUEST_BYTES_MAX) return Promise.reject(tooLarge(input.body ?? {}));
    return this.withRetries('POST', input, () => this.exchange({ method: 'POST', path: fillPath(path, input) }, body));
  }

  /** For a reply that is too long to hold in memory. */
  stream<Path extends PathOf<'GET'>>(path: Path, ...input: Args<`GET ${Path}`>): Promise<IncomingMessage>;
  stream(path: string, input: AnyInput = {}): Promise<IncomingMessage> {
    return this.withRetries('GET', input, () => this.open({ path: fillPath(path, input) }, undefined));
  }

  async httpAgent(): Promise<Agent | undefined> {
    if (!this.url.startsWith('https:') || this.certificateFile === undefined) return undefined;
    return new (await import('./pinned-agent.js')).PinnedAgent(this.certificateFile);
  }

  /** Whether it accepts a connection and then does not answer. One that refuses the connection may only be restarting. */
  isStalled(): Promise<boolean> {
    const health = this.exchange({ path: '/api/health', timeout: HEALTH_WITHIN_MS }, undefined);
    return health.then(
      () => false,
      (error: unknown) => errorCode(error) !== 'ECONNREFUSED',
    );
  }

  private withRetries<Reply>(method: string, { waits }: AnyInput, send: () => Promise<Reply>): Promise<Reply> {
    const retryIf = (error: unknown) => waits !== false && !this.finalError(method, error) && this.mayReturn();
    const options = { what: `reaching ${this.url}`, forMs: RESTART_WITHIN_MS, everyMs: RETRY_MS, finishLastTry: true };
    return retry(send, { ...options, retryIf }).catch((error: unknown) => {
      const message = `No Belay server answers at ${this.url} (${describeError(error)}). Start one with \`belay up\`.`;
      throw this.finalError(method, error) ?? new Refusal('server_unavailable', message);
    });
  }

  /** What to report if the request must not be tried again. */
  private finalError(method: string, error: unknown): Refusal | Failure | undefined {
    if (error instanceof Refusal || error instanceof Failure) return error;
    const code = String(errorCode(error));
    if (/CERT|UNABLE_TO_VERIFY|EPROTO/.test(code)) {
      return new Failure(
        'tls_failed',
        `${this.url} cannot be trusted, so nothing was sent (${describeError(error)}). For a private certificate authority, name its certificate in NODE_EXTRA_CA_CERTS.`,
      );
    }
    // A command that may have arrived is never sent again.
    if (method === 'GET' || ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN'].includes(code)) return undefined;
    return new Failure(
      'outcome_unknown',
      `The connection to ${this.url} broke, so it is not known whether the request was carried out. Look at \`belay status\` and \`belay prompts\` before you try again.`,
    );
  }

  private async exchange(target: RequestOptions, body: string | undefined): Promise<object> {
    const response = await this.open(target, body);
    const reply = await jsonIn(response);
    if (reply) return reply;
    throw this.notBelay(response);
  }

  private async open(target: RequestOptions, body: string | undefined): Promise<IncomingMessage> {
    const send = this.url.startsWith('https:') ? (await import('node:https')).request : request;
    const options = {
      timeout: REPLY_WITHIN_MS,
      ...target,
      headers: this.headers,
      agent: (await this.httpAgent()) ?? false,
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
      `${this.url} answered with status ${statusCode}, but is not a Belay server. Check --url.`,
    );
  }
}

async function jsonIn(response: IncomingMessage): Promise<object | undefined> {
  const value = parseJson((await response.setEncoding('utf8').toArray()).join(''));
  return typeof value === 'object' && value !== null ? value : undefined;
}
