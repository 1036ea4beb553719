import { type IncomingMessage, type Server, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { type WebSocket, WebSocketServer } from 'ws';
import { SOCKET_PROTOCOL } from '#contracts/api/access';
import { refusalOf } from '#messaging/rpc/microservice';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import { Refusal } from '#domain/refusals';
import { AuthService } from '../auth/auth.service.js';
import { statusOf } from '../http/status-codes.js';
import { BackendService } from '../shared/backend.service.js';
import { OverviewService } from './overview.service.js';
import { PresenceService } from './presence.service.js';
import { SocketConnection } from './socket-connection.js';

const CHECK_TOKEN_MS = 1000;
/** A phone that has lost its network does not close its socket, and would keep the hand on a terminal for ever. */
const SILENCE_MS = 20_000;
const PING_MS = 5000;

/**
 * Serves `/api/ws`, on which a client watches the overview or attaches to one terminal. It is no `@WebSocketGateway`,
 * because Nest's `WsAdapter` discards the messages that are still queued when a socket closes, which would lose the
 * last keys, and hangs up on a handshake for another path without checking it or giving a status.
 */
@Injectable()
export class TerminalsGateway implements OnModuleInit, OnModuleDestroy {
  private readonly sockets = new WebSocketServer({
    noServer: true,
    maxPayload: REQUEST_BYTES_MAX,
    // The other protocol that a browser offers is its token, which must not be echoed.
    handleProtocols: (offered) => offered.has(SOCKET_PROTOCOL) && SOCKET_PROTOCOL,
  });

  constructor(
    private readonly http: HttpAdapterHost,
    private readonly auth: AuthService,
    private readonly backend: BackendService,
    private readonly overviews: OverviewService,
    private readonly presence: PresenceService,
  ) {}

  get hasClients(): boolean {
    return this.sockets.clients.size > 0;
  }

  onModuleInit(): void {
    const server = this.http.httpAdapter.getHttpServer() as Server;
    server.on('upgrade', (request: IncomingMessage, stream: Duplex, head: Buffer) => {
      // Without a listener, a client that hangs up during the handshake would end the process.
      stream.on('error', () => undefined);
      this.accept(request, stream, head).catch((error: unknown) => {
        const status = statusOf(refusalOf(error, this.backend.log));
        stream.end(
          `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`,
        );
      });
    });
  }

  onModuleDestroy(): void {
    for (const socket of this.sockets.clients) socket.terminate();
  }

  private async accept(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    const { auth, backend, overviews, presence } = this;
    auth.checkOrigin(request);
    const caller = await auth.authenticate(request);
    if (request.url?.split('?')[0] !== '/api/ws') throw new Refusal('not_found');
    this.sockets.handleUpgrade(request, stream, head, (socket) => {
      const connection = new SocketConnection(socket, caller, { backend, overviews, presence });
      const expel = (error: unknown) => connection.expel(error);
      every(socket, CHECK_TOKEN_MS, () => void auth.checkStillValid(request).catch(expel));
      dropWhenSilent(socket, connection);
    });
  }
}

function dropWhenSilent(socket: WebSocket, connection: SocketConnection): void {
  let silentMs = 0;
  socket.on('pong', () => (silentMs = 0)).on('message', () => (silentMs = 0));
  every(socket, PING_MS, () => {
    // No pong is expected from a `belay run` whose output is read slowly, nor from a socket that this side has paused.
    if (connection.isFollower || socket.isPaused) return;
    if ((silentMs += PING_MS) > SILENCE_MS) socket.terminate();
    else socket.ping();
  });
}

function every(socket: WebSocket, ms: number, action: () => void): void {
  const timer = setInterval(action, ms);
  socket.once('close', () => clearInterval(timer));
}
