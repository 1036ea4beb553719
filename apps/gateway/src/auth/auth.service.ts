import { hash, randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { TOKEN_PROTOCOL_PREFIX } from '#contracts/api/access';
import type { GatewaySettings } from '#config/gateway-settings';
import { CONNECTION_HEADER } from '#contracts/api/connection-header';
import type { Clock } from '#domain/clock';
import { REQUESTS_PER_SECOND_MAX } from '#domain/limits';
import { Refusal } from '#domain/refusals';
import type { Caller } from './caller.js';
import type { TokenService } from './token.service.js';
import { unixUserOf } from './unix-user.js';

const LOOPBACK_NAMES = ['127.0.0.1', 'localhost', '[::1]'];

/** Identifies the caller of a request or a socket's handshake. Each method throws a Refusal if it turns one away. */
export class AuthService {
  private readonly configuredUrls: readonly URL[];
  private window = { second: 0, requests: new Map<string, number>() };

  constructor(
    private readonly tokens: TokenService,
    private readonly config: GatewaySettings,
    private readonly clock: Clock,
  ) {
    this.configuredUrls = [config.url ?? [], config.otherUrls].flat().map((url) => new URL(url));
  }

  /** Keeps out other web pages: by `Origin`, and by `Host` those that rebind a DNS name of theirs to this address. */
  checkOrigin({ headers, socket }: IncomingMessage, { fromAnyPage = false } = {}): void {
    const { host = '', origin } = headers;
    const { localAddress = '', localPort = 0 } = socket;
    const address = localAddress.replace(/^::ffff:(?=\d+\.)/, '');
    const own = [...LOOPBACK_NAMES, address.includes(':') ? `[${address}]` : address]
      .map((name) => URL.parse(`${this.config.tls ? 'https' : 'http'}://${name}:${localPort}`))
      .find((url) => url?.host === host.toLowerCase());
    const isKnownHost = own ?? this.configuredUrls.some((url) => url.host === host.toLowerCase());
    // A proxy may put its upstream's name in Host, so a configured origin goes with any known one.
    const isOwnOrigin = origin === undefined || [own, ...this.configuredUrls].some((url) => url?.origin === origin);
    if (!isKnownHost || !(isOwnOrigin || fromAnyPage)) throw new Refusal('forbidden');
  }

  async authenticate(request: IncomingMessage): Promise<Caller> {
    const token = tokenIn(request);
    const bearer = token ? await this.tokens.bearerOf(token) : undefined;
    if (!bearer) throw new Refusal('unauthorized');
    const { name, role, key, account } = bearer;
    this.limitRate(key);
    // Anyone can read a connection's name in the journal, so it is a hash, from which nobody can pose as that connection.
    const secret = request.headers[CONNECTION_HEADER]?.toString() ?? randomUUID();
    const connection = hash('sha256', `${token} ${secret}`).slice(0, 12);
    // The look-up takes the kernel some milliseconds, so it is spared where nothing is journaled.
    const mayBeJournaled = request.method === 'POST' || request.headers.upgrade !== undefined;
    const unixUser = mayBeJournaled && !account && (await unixUserOf(request.socket));
    const actor = { name, role, connection, ...(account && { account }), ...(unixUser && { unixUser }) };
    return { ...bearer, actor, seesTerminals: role === 'operator' || this.config.viewersSeeTerminals };
  }

  /** Refuses once the token that opened a socket was revoked, has signed out or expired, or can no longer be checked. */
  async checkStillValid(request: IncomingMessage): Promise<void> {
    if (!(await this.tokens.bearerOf(tokenIn(request)))) throw new Refusal('unauthorized');
  }

  /**
   * Not `@nestjs/throttler`: its guard sees neither a socket's handshake nor an unknown route, which count too, and its
   * store copies a token's list of recent requests on each new one.
   */
  private limitRate(key: string): void {
    const second = Math.floor(this.clock.now() / 1000);
    if (second !== this.window.second) this.window = { second, requests: new Map() };
    const requests = (this.window.requests.get(key) ?? 0) + 1;
    this.window.requests.set(key, requests);
    if (requests > REQUESTS_PER_SECOND_MAX) throw new Refusal('rate_limited');
  }
}

/** A token is never read from the URL, which is logged and shared, nor from a cookie, which goes to every port. */
export function tokenIn({ headers }: IncomingMessage): string {
  const offered = (headers['sec-websocket-protocol'] ?? '').split(',').map((protocol) => protocol.trim());
  return (
    /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ??
    offered.find((protocol) => protocol.startsWith(TOKEN_PROTOCOL_PREFIX))?.slice(TOKEN_PROTOCOL_PREFIX.length) ??
    ''
  );
}
