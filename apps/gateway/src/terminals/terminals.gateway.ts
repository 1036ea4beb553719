import { type IncomingMessage, type Server, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { SOCKET_PROTOCOL } from '#contracts/api/access';
import { refusalOf } from '#messaging/rpc/microservice';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import { Refusal } from '#domain/refusals';
import type { AuthService } from '../auth/auth.service.js';
import { statusOf } from '../http/refusal.filter.js';
import { SocketConnection, type ClientPorts } from './socket-connection.js';

const CHECK_TOKEN_MS = 1000;
/** A phone that has lost its network closes nothing, and would keep its hand. */
const SILENCE_MS = 20_000;
const PING_MS = 5000;

/** Serves `/api/ws`, on which a client watches the overview or attaches to one terminal. */
export function serveSockets(server: Server, auth: AuthService, ports: ClientPorts): WebSocketServer {
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: REQUEST_BYTES_MAX,
    // The other protocol that a browser offers is its token, which is not to be echoed.
    handleProtocols: (offered) => offered.has(SOCKET_PROTOCOL) && SOCKET_PROTOCOL,
  });
  const upgrade = async (request: IncomingMessage, stream: Duplex, head: Buffer) => {
    auth.checkOrigin(request);
    const caller = await auth.admit(request);
    if (request.url?.split('?')[0] !== '/api/ws') throw new Refusal('not_found');
    sockets.handleUpgrade(request, stream, head, (socket) => {
      const client = new SocketConnection(socket, caller, ports);
      every(socket, CHECK_TOKEN_MS, () => void auth.checkAgain(request).catch((error: unknown) => client.expel(error)));
      dropWhenSilent(socket, client);
    });
  };
  server.on('upgrade', (request: IncomingMessage, stream: Duplex, head: Buffer) => {
    stream.on('error', () => undefined);
    upgrade(request, stream, head).catch((error: unknown) => {
      const status = statusOf(refusalOf(error, ports.log));
      stream.end(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);
    });
  });
  return sockets;
}

function dropWhenSilent(socket: WebSocket, client: SocketConnection): void {
  let silentMs = 0;
  socket.on('pong', () => (silentMs = 0)).on('message', () => (silentMs = 0));
  every(socket, PING_MS, () => {
    // A job whose output is being read slowly cannot answer, and neither can a socket that we have paused.
    if (client.isFollower || socket.isPaused) return;
    if ((silentMs += PING_MS) > SILENCE_MS) socket.terminate();
    else socket.ping();
  });
}

function every(socket: WebSocket, ms: number, action: () => void): void {
  const timer = setInterval(action, ms);
  socket.once('close', () => clearInterval(timer));
}
