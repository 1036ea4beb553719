import { connect, type Socket, type TcpNetConnectOpts } from 'node:net';

const BUFFER_BYTES = 16 * 1024;

/** Takes what a socket has read. Returns false to pause the socket until it calls `done`. */
export type Borrower = (piece: Buffer, done: () => void) => boolean;

const borrowers = new WeakMap<Socket, Borrower>();

/**
 * An ordinary socket, unless its reads are lent. It then buffers nothing, so that what follows a read can be taken
 * straight from its descriptor.
 */
export function connectLending(options: TcpNetConnectOpts): Socket {
  const buffer = Buffer.allocUnsafeSlow(BUFFER_BYTES);
  const onRead = (count: number): boolean => {
    const piece = Buffer.from(buffer.subarray(0, count));
    // Bytes that wait in the stream must not be overtaken.
    const borrow = socket.readableFlowing && socket.readableLength === 0 ? borrowers.get(socket) : undefined;
    return borrow ? borrow(piece, () => socket.resume()) : socket.push(piece);
  };
  const socket: Socket = connect({ ...options, onread: { buffer, callback: onRead } });
  return socket;
}

/** While the socket flows, its reads go to the borrower and not to its listeners. Does nothing for any other socket. */
export function lendReads(socket: Socket, borrower: Borrower): Socket {
  borrowers.set(socket, borrower);
  return socket;
}
