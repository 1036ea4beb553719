import { hash, randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isIPv6 } from 'node:net';
import { type Identity, TOKEN_PROTOCOL_PREFIX } from '#contracts/api/access';
import type { GatewaySettings } from '#config/gateway-config';
import { CONNECTION_HEADER } from '#contracts/api/connection-header';
import type { Actor } from '#domain/actor';
import type { Clock } from '#domain/clock';
import { REQUESTS_PER_SECOND_MAX } from '#domain/limits';
import { Refusal } from '#domain/refusals';
import type { Bearer, TokenService } from './token.service.js';

const LOOPBACK_NAMES = ['127.0.0.1', 'localhost', '[::1]'];

export interface Caller extends Bearer, Identity {
  readonly actor: Actor;
}

/** Works out who is asking, for requests and sockets alike. Each method throws its refusal. */
export class AuthService {
  private readonly configured: readonly URL[];
  private window = { second: 0, requests: new Map<string, number>() };

  constructor(
    private readonly tokens: TokenService,
    private readonly config: GatewaySettings,
    private readonly clock: Clock,
  ) {
    this.configured = [config.url ?? [], config.otherUrls].flat().map((url) => new URL(url));
  }

  /** Keeps out other web pages, those that reach this address through a name of their own included. */
  checkOrigin({ headers: { host = '', origin }, socket: { localAddress = '', localPort = 0 } }: IncomingMessage): void {
    const address = localAddress.replace(/^::ffff:(?=\d+\.)/, '');
    const own = [...LOOPBACK_NAMES, isIPv6(address) ? `[${address}]` : address]
      .map((name) => URL.parse(`${this.config.tls ? 'https' : 'http'}://${name}:${localPort}`))
      .find((url) => url?.host === host.toLowerCase());
    const isKnown = own ?? this.configured.some((url) => url.host === host.toLowerCase());
    // A proxy may put its upstream's name in Host, so a configured origin goes with any known one.
    const mayAsk = origin === undefined || [own, ...this.configured].some((url) => url?.origin === origin);
    if (!isKnown || !mayAsk) throw new Refusal('forbidden');
  }

  async admit(request: IncomingMessage): Promise<Caller> {
    const token = tokenIn(request);
    const bearer = token ? await this.tokens.bearerOf(token) : undefined;
    if (!bearer) throw new Refusal('unauthorized');
    const { name, role, key } = bearer;
    this.count(key);
    // The connection's name is journaled for all to read, so it is a hash that nobody else can present.
    const secret = request.headers[CONNECTION_HEADER]?.toString() ?? randomUUID();
    const actor = { name, role, connection: hash('sha256', `${token} ${secret}`).slice(0, 12) };
    return { ...bearer, actor, seesTerminals: role === 'operator' || this.config.viewersSeeTerminals };
  }

  /** Refuses once the token that opened a socket was revoked, has signed out or expired, or can no longer be checked. */
  async checkAgain(request: IncomingMessage): Promise<void> {
    if (!(await this.tokens.bearerOf(tokenIn(request)))) throw new Refusal('unauthorized');
  }

  private count(key: string): void {
    const second = Math.floor(this.clock.now() / 1000);
    if (second !== this.window.second) this.window = { second, requests: new Map() };
    const requests = (this.window.requests.get(key) ?? 0) + 1;
    this.window.requests.set(key, requests);
    if (requests > REQUESTS_PER_SECOND_MAX) throw new Refusal('rate_limited');
  }
}

/** Never from the URL, which is logged and shared, and never from a cookie, which every port of a host is sent. */
export function tokenIn({ headers }: IncomingMessage): string {
  const offered = (headers['sec-websocket-protocol'] ?? '').split(',').map((protocol) => protocol.trim());
  return (
    /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ??
    offered.find((protocol) => protocol.startsWith(TOKEN_PROTOCOL_PREFIX))?.slice(TOKEN_PROTOCOL_PREFIX.length) ??
    ''
  );
}
