import { connect, type Socket, type TcpNetConnectOpts } from 'node:net';

const FIRST_BYTES = 16 * 1024;
const BYTES_MAX = 1024 * 1024;

/** Takes a piece of a socket's own buffer. Returns false if it still needs it, and then calls `done` once it does not. */
export type Borrower = (piece: Buffer, done: () => void) => boolean;

const borrowers = new WeakMap<Socket, Borrower>();

/**
 * Node reads 64 KiB at a time, each into new memory, which halves the rate of a download. This socket reads into a
 * buffer that grows while reads fill it. It is an ordinary stream of copies, unless its reads are lent.
 */
export function connectWithLargeReads(options: TcpNetConnectOpts): Socket {
  let size = FIRST_BYTES;
  let free: Buffer[] = [];
  const onRead = (count: number, filled: Uint8Array): boolean => {
    const buffer = filled as Buffer;
    const piece = buffer.subarray(0, count);
    if (count === size && size < BYTES_MAX) [size, free] = [size * 4, []];
    const giveBack = () => buffer.length === size && free.push(buffer);
    // Bytes that wait in the stream must not be overtaken.
    const borrow = socket.readableFlowing && socket.readableLength === 0 ? borrowers.get(socket) : undefined;
    let isLent = false;
    const done = () => isLent && (giveBack(), socket.resume());
    if (borrow) isLent = !borrow(piece, done);
    const wantsMore = borrow ? !isLent : socket.push(Buffer.from(piece));
    if (!isLent) giveBack();
    return wantsMore;
  };
  const buffer = () => free.pop() ?? Buffer.allocUnsafeSlow(size);
  const socket: Socket = connect({ ...options, onread: { buffer, callback: onRead } });
  return socket;
}

/** While the socket flows, its reads go to the borrower and not to its listeners. Does nothing for any other socket. */
export function lendReads(socket: Socket, borrower: Borrower): Socket {
  borrowers.set(socket, borrower);
  return socket;
}
