import { constants as files, readSync } from 'node:fs';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import koffi from 'koffi';

const PIECE_BYTES = 1024 * 1024;
/** Bounds how long one connection holds the event loop. */
const PIECES_MAX = 8;
const F_SETPIPE_SZ = 1031;
const O_CLOEXEC = 0x80000;
const SPLICE_F_NONBLOCK = 2;

export interface Spliced {
  readonly moved: number;
  /** Taken from the one socket after those, while the other had no room. The caller must write it next. */
  readonly rest: Buffer;
}

let kernel: ReturnType<typeof openKernel> | undefined;

/**
 * Moves what has arrived on one plain socket to another within the kernel, which spares a download two copies of each
 * byte. It never waits, and moves nothing while either socket has bytes in its own queue, which would be overtaken.
 */
export function splice(from: Socket, to: Socket | null, bytesMax = Infinity): Spliced {
  const [source, target] = [descriptorOf(from), to?.writableLength === 0 ? descriptorOf(to) : undefined];
  const none = Buffer.alloc(0);
  if (source === undefined || target === undefined || from.readableLength > 0) return { moved: 0, rest: none };
  kernel ??= openKernel();
  if (!kernel) return { moved: 0, rest: none };
  const { move, inlet, outlet } = kernel;
  let moved = 0;
  for (let pieces = 0; pieces < PIECES_MAX && moved < bytesMax; pieces++) {
    const taken = move(source, inlet, Math.min(PIECE_BYTES, bytesMax - moved));
    // The kernel reports a reset only once, and Node would then take it for the end of the data.
    if (taken < 0 && koffi.errno() !== constants.errno.EAGAIN) from.destroy();
    if (taken <= 0) break;
    const given = Math.max(0, move(outlet, target, taken));
    moved += given;
    if (given === taken) continue;
    // Every connection shares the pipe, so it must be left empty.
    const rest = Buffer.allocUnsafeSlow(taken - given);
    for (let at = 0; at < rest.length;) at += readSync(outlet, rest, at, rest.length - at, null);
    return { moved, rest };
  }
  return { moved, rest: none };
}

function descriptorOf(socket: Socket): number | undefined {
  const fd = (socket as { _handle?: { fd: number } | null })._handle?.fd ?? -1;
  return fd >= 0 && !('encrypted' in socket) ? fd : undefined;
}

/** Loaded at first use, since only Linux has these calls. Undefined while no descriptors are free. */
function openKernel() {
  const libc = koffi.load('libc.so.6');
  const pipe = libc.func('int pipe2(_Out_ int *, int)') as (fds: Int32Array, flags: number) => number;
  const fcntl = libc.func('int fcntl(int, int, ...)') as (fd: number, what: number, as: 'int', arg: number) => number;
  const call = libc.func('long splice(int, void *, int, void *, size_t, unsigned int)') as (
    ...args: (number | null)[]
  ) => number;
  const fds = new Int32Array(2);
  if (pipe(fds, O_CLOEXEC | files.O_NONBLOCK) !== 0) return undefined;
  const [outlet = -1, inlet = -1] = fds;
  fcntl(inlet, F_SETPIPE_SZ, 'int', PIECE_BYTES);
  const move = (from: number, to: number, bytes: number) => call(from, null, to, null, bytes, SPLICE_F_NONBLOCK);
  return { move, inlet, outlet };
}
