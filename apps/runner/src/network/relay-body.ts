import type { IncomingMessage, ServerResponse } from 'node:http';
import { finished, pipeline } from 'node:stream/promises';
import { lendReads } from './lent-reads.js';
import { splice } from './splice.js';

const LARGE_BYTES = 4 * 1024 * 1024;

/**
 * Sends a response's body on. A large one of known length goes past the HTTP parser, which would copy every piece.
 * The parser then never sees it end, so its connection is not used again.
 */
export async function relayBody(response: IncomingMessage, reply: ServerResponse): Promise<void> {
  let left = Number(response.headers['content-length'] ?? 0);
  if (left < LARGE_BYTES || response.complete) return pipeline(response, reply);
  const { socket } = response;
  const send = (piece: Buffer, done: () => void) => {
    if (left <= 0) return;
    reply.write(piece.subarray(0, left), done);
    left -= piece.length;
    if (left > 0) return;
    reply.end();
    response.destroy();
  };
  response.on('data', (piece: Buffer) => {
    response.pause();
    send(piece, () => response.resume());
  });
  lendReads(socket, (piece, done) => {
    // What the parser has read already must go first.
    if (response.readableLength > 0) {
      socket.emit('data', piece);
      return true;
    }
    const whenSent = () => reply.writableLength === 0 && done();
    // Left to itself, a reply holds a write back until the next tick.
    reply.cork();
    send(piece, whenSent);
    reply.uncork();
    // The last byte is left for `send`, which ends the reply.
    const { moved, rest } = splice(socket, reply.socket, left - 1);
    left -= moved;
    if (rest.length > 0) send(rest, whenSent);
    return reply.writableLength === 0;
  });
  await finished(response).catch((error: unknown) => {
    if (left > 0) throw error;
  });
}
