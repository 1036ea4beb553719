import type { WebSocket } from 'ws';
import { Refusal, type RefusalCode } from '#domain/refusals';
import type { Gateway } from './gateway.js';

const HANDSHAKE_MS = 5000;
const REFUSED: Readonly<Record<number, RefusalCode>> = { 401: 'unauthorized', 403: 'forbidden' };

/** Begins to open a gateway's socket. Any failure closes it. If the token is refused, `refused` is called first. */
export async function openSocket(gateway: Gateway, refused: (refusal: Refusal) => void): Promise<WebSocket> {
  // Loaded only now, so that an agent's launch does not wait for it.
  const ws = await import('ws');
  const url = new URL('/api/ws', gateway.url.replace(/^http/, 'ws'));
  const options = { headers: gateway.headers, agent: await gateway.httpAgent(), handshakeTimeout: HANDSHAKE_MS };
  const socket = new ws.WebSocket(url, options).on('error', () => undefined);
  return socket.once('unexpected-response', (_request, { statusCode = 0 }) => {
    const code = REFUSED[statusCode];
    if (code) refused(new Refusal(code));
    socket.terminate();
  });
}
