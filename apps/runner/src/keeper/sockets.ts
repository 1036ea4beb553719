import { closeSync, openSync } from 'node:fs';
import { constants } from 'node:os';
import { basename, dirname } from 'node:path';
import { addressOf, checked, declare, errno } from './libc.js';

const socket = declare('int socket(int, int, int)');
const socketpair = declare('int socketpair(int, int, int, void *)');
const bind = declare('int bind(int, void *, int)');
const listen = declare('int listen(int, int)');
const connect = declare('int connect(int, void *, int)');
const getsockopt = declare('int getsockopt(int, int, int, void *, void *)');
const sendmsg = declare('long sendmsg(int, void *, int)');
const recvmsg = declare('long recvmsg(int, void *, int)');
const poll = declare('int poll(void *, unsigned long, int)');

const [AF_UNIX, SOCK_STREAM, SOCK_NONBLOCK, SOCK_CLOEXEC] = [1, 1, 0x800, 0x80000];
const STREAM = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
const [SOL_SOCKET, SCM_RIGHTS, SO_PEERCRED] = [1, 1, 17];
const [MSG_NOSIGNAL, MSG_CMSG_CLOEXEC] = [0x4000, 0x40000000];
const [POLLIN, POLLOUT] = [1, 4];
const { EAGAIN, EINTR } = constants.errno;
const BACKLOG = 8;
const CONTROL_HEADER_BYTES = 16;
/** The most that one message can carry. */
const DESCRIPTORS_MAX = 253;
/** The other side answers in a moment, unless it is stopped. */
export const PATIENCE_MS = 20_000;

/** These have memory of their own, so that their addresses never change. */
const control = Buffer.allocUnsafeSlow(CONTROL_HEADER_BYTES + 4 * (DESCRIPTORS_MAX + 1));
const data = Buffer.allocUnsafeSlow(16 * 1024);
const vector = Buffer.allocUnsafeSlow(16);

/** A socket's path may have only about a hundred bytes, so it is reached through its open folder. */
function at(path: string, call: (fd: number, address: Buffer, length: number) => number): number | undefined {
  const folder = openSync(dirname(path), 'r');
  const fd = checked(socket(AF_UNIX, STREAM, 0), 'Making a socket');
  const address = Buffer.from(`\x01\0/proc/self/fd/${folder}/${basename(path)}\0`);
  const result = call(fd, address, address.length);
  closeSync(folder);
  if (result === 0) return fd;
  closeSync(fd);
  return undefined;
}

/** Undefined if nobody listens there. */
export const connectTo = (path: string): number | undefined => at(path, connect);

export function listenAt(path: string): number {
  const fd = at(path, (own, address, length) => bind(own, address, length) || listen(own, BACKLOG));
  if (fd === undefined) throw new Error(`The socket ${path} cannot be made. Keep the data folder on a local disk.`);
  return fd;
}

export function socketPair(): [number, number] {
  const fds = Buffer.alloc(8);
  checked(socketpair(AF_UNIX, STREAM, 0, fds), 'Making a socket pair');
  return [fds.readInt32LE(0), fds.readInt32LE(4)];
}

/** The process that connected. */
export function peerOf(fd: number): number {
  const credentials = Buffer.alloc(12);
  checked(getsockopt(fd, SOL_SOCKET, SO_PEERCRED, credentials, Int32Array.of(12)), 'Identifying a peer');
  return credentials.readInt32LE(0);
}

/** Blocks until the kernel has it all, which then arrives even if this process dies. */
export function send(fd: number, bytes: Buffer): void {
  for (let sent = 0; sent < bytes.length;) {
    const count = bytes.copy(data, 0, sent);
    sent += whenReady(fd, POLLOUT, () => sendmsg(fd, message(count, 0), MSG_NOSIGNAL));
  }
}

/** Blocks until these few bytes have come. They must have been sent in one piece. */
export function receive(fd: number, count: number): Buffer {
  if (whenReady(fd, POLLIN, () => recvmsg(fd, message(count, 0), 0)) < count) throw new Error('The socket was closed.');
  return data.subarray(0, count);
}

export function sendDescriptors(fd: number, all: readonly number[]): void {
  for (let first = 0; first < all.length; first += DESCRIPTORS_MAX) {
    const fds = all.slice(first, first + DESCRIPTORS_MAX);
    const length = CONTROL_HEADER_BYTES + 4 * fds.length;
    control.writeBigUInt64LE(BigInt(length), 0);
    for (const [index, value] of [SOL_SOCKET, SCM_RIGHTS, ...fds].entries()) control.writeInt32LE(value, 8 + 4 * index);
    whenReady(fd, POLLOUT, () => sendmsg(fd, message(1, length), MSG_NOSIGNAL));
  }
}

/** Blocks until they have come. Gives fewer if this process may open no more files. */
export function receiveDescriptors(fd: number, count: number): number[] {
  const fds: number[] = [];
  for (let first = 0; first < count; first += DESCRIPTORS_MAX) {
    control.fill(0, 0, CONTROL_HEADER_BYTES);
    if (whenReady(fd, POLLIN, () => recvmsg(fd, message(1, control.length), MSG_CMSG_CLOEXEC)) === 0)
      throw new Error('The socket was closed.');
    const end = Number(control.readBigUInt64LE(0));
    for (let offset = CONTROL_HEADER_BYTES; offset < end; offset += 4) fds.push(control.readInt32LE(offset));
  }
  return fds;
}

/** A `struct msghdr` for the start of `data` and of `control`. */
function message(dataBytes: number, controlBytes: number): Buffer {
  vector.writeBigUInt64LE(addressOf(data), 0);
  vector.writeBigUInt64LE(BigInt(dataBytes), 8);
  const header = Buffer.alloc(56);
  header.writeBigUInt64LE(addressOf(vector), 16);
  header.writeBigUInt64LE(1n, 24);
  header.writeBigUInt64LE(addressOf(control), 32);
  header.writeBigUInt64LE(BigInt(controlBytes), 40);
  return header;
}

function whenReady(fd: number, event: number, call: () => number): number {
  for (;;) {
    const result = call();
    if (result >= 0 || (errno() !== EAGAIN && errno() !== EINTR)) return checked(result, 'Using a socket');
    if (poll(Int32Array.of(fd, event), 1, PATIENCE_MS) === 0) throw new Error('The other side does not answer.');
  }
}
