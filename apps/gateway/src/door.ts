import { hash, randomUUID, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { CONNECTION_HEADER } from '#contracts/connection-header';
import type { Actor } from '#domain/actor';
import type { Clock } from '#domain/clock';
import { REQUESTS_PER_SECOND_MAX } from '#domain/limits';
import { Refusal } from '#domain/refusals';

const LOOPBACK_NAMES = ['127.0.0.1', 'localhost', '[::1]'];

/** Works out who is asking, for requests and sockets alike. Each method throws its refusal. */
export class Door {
  private readonly tokenHash: Buffer;
  private window = { second: 0, requests: 0 };

  constructor(
    token: string,
    private readonly clock: Clock,
  ) {
    this.tokenHash = hash('sha256', token, 'buffer');
  }

  /** Keeps out web pages, those that reach loopback through a name of their own included. */
  checkOrigin({ headers: { host, origin }, socket }: IncomingMessage): void {
    const isKnown = LOOPBACK_NAMES.some((name) => host?.toLowerCase() === `${name}:${socket.localPort ?? 0}`);
    if (!isKnown || (origin !== undefined && origin !== `http://${host ?? ''}`)) throw new Refusal('forbidden');
  }

  admit({ headers }: IncomingMessage): Actor {
    const token = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
    if (!timingSafeEqual(hash('sha256', token, 'buffer'), this.tokenHash)) throw new Refusal('unauthorized');
    this.count();
    // The connection's name is journaled for all to read, so it is a hash that nobody else can present.
    const secret = headers[CONNECTION_HEADER]?.toString() ?? randomUUID();
    return { name: 'owner', role: 'operator', connection: hash('sha256', `${token} ${secret}`).slice(0, 12) };
  }

  private count(): void {
    const second = Math.floor(this.clock.now() / 1000);
    if (second !== this.window.second) this.window = { second, requests: 0 };
    if (++this.window.requests > REQUESTS_PER_SECOND_MAX) throw new Refusal('rate_limited');
  }
}
