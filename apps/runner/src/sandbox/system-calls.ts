import { addressOf, checked, declare, errno } from '../keeper/libc.js';

// The numbers and layouts here are those of 64-bit Linux.
const socket = declare('int socket(int, int, int)');
const bind = declare('int bind(int, void *, int)');
const listen = declare('int listen(int, int)');
const setsockopt = declare('int setsockopt(int, int, int, const char *, int)');
const connect = declare('int connect(int, void *, int)');
const sendmsg = declare('long sendmsg(int, void *, int)');
const recvmsg = declare('long recvmsg(int, void *, int)');
const fcntl = declare('int fcntl(int, int, ...)');
const flock = declare('int flock(int, int)');
const signal = declare('void *signal(int, intptr_t)');
const execve = declare('int execve(const char *, const char **, const char **)');

const [AF_UNIX, AF_INET] = [1, 2];
const [SOCK_STREAM, SOCK_DGRAM, SOCK_NONBLOCK, SOCK_CLOEXEC] = [1, 2, 0x800, 0x80000];
const [SOL_SOCKET, SCM_RIGHTS, MSG_CMSG_CLOEXEC] = [1, 1, 0x40000000];
const [IPPROTO_TCP, TCP_CONGESTION] = [6, 13];
const F_SETFD = 2;
const [LOCK_SH, LOCK_EX, LOCK_NB] = [1, 2, 4];
const [SIGPIPE, SIGXFSZ, SIG_DFL] = [13, 25, 0];
const BACKLOG = 1024;
/** Every Linux has it. The host's own choice may be BBR, whose pacing halves a download's rate over loopback. */
const UNPACED = 'reno';
const CONTROL_HEADER_BYTES = 16;
/** The most that one message can carry. */
export const DESCRIPTORS_MAX = 253;

const newSocket = (family: number, type: number) =>
  checked(socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), 'Making a socket');

function loopbackAddress(port: number): [Buffer, number] {
  const address = Buffer.from([AF_INET, 0, port >> 8, port & 0xff, 127, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0]);
  return [address, address.length];
}

function unixAddress(path: string): [Buffer, number] {
  const address = Buffer.concat([Buffer.from([AF_UNIX, 0]), Buffer.from(`${path}\0`)]);
  return [address, address.length];
}

export const tcpSocket = (): number => newSocket(AF_INET, SOCK_STREAM);

export function listenOnLoopback(port: number): number {
  const fd = tcpSocket();
  setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, UNPACED, UNPACED.length);
  checked(bind(fd, ...loopbackAddress(port)), `Binding port ${port}`);
  checked(listen(fd, BACKLOG), `Listening on port ${port}`);
  return fd;
}

/** Does not wait. A refusal comes with the first read or write. */
export function startConnecting(fd: number, port: number): void {
  connect(fd, ...loopbackAddress(port));
}

/** Ends a TCP socket's connection, after which it can connect again. */
export function disconnect(fd: number): void {
  connect(fd, Buffer.alloc(16), 16);
}

export function datagramSocketAt(path: string): number {
  const fd = newSocket(AF_UNIX, SOCK_DGRAM);
  checked(bind(fd, ...unixAddress(path)), 'Binding a Unix socket');
  return fd;
}

/** A `struct msghdr` with no data. It points into `control`, which must outlive the call that it is for. */
function messageWith(control: Buffer): Buffer {
  const message = Buffer.alloc(56);
  message.writeBigUInt64LE(addressOf(control), 32);
  message.writeBigUInt64LE(BigInt(control.length), 40);
  return message;
}

/** Its own memory, so that its address never changes. */
const control = Buffer.allocUnsafeSlow(CONTROL_HEADER_BYTES + 4 * (DESCRIPTORS_MAX + 1));

export function sendDescriptors(path: string, fds: readonly number[]): void {
  const length = CONTROL_HEADER_BYTES + 4 * fds.length;
  control.writeBigUInt64LE(BigInt(length), 0);
  for (const [at, value] of [SOL_SOCKET, SCM_RIGHTS, ...fds].entries()) control.writeInt32LE(value, 8 + 4 * at);
  const sender = newSocket(AF_UNIX, SOCK_DGRAM);
  checked(connect(sender, ...unixAddress(path)), 'Reaching the runner');
  checked(sendmsg(sender, messageWith(control.subarray(0, length)), 0), 'Handing sockets to the runner');
}

/** Undefined if no message has come yet. */
export function receiveDescriptors(fd: number): number[] | undefined {
  if (recvmsg(fd, messageWith(control.fill(0)), MSG_CMSG_CLOEXEC) < 0) return undefined;
  const count = Math.max(0, (Number(control.readBigUInt64LE(0)) - CONTROL_HEADER_BYTES) / 4);
  return Array.from({ length: count }, (_, at) => control.readInt32LE(CONTROL_HEADER_BYTES + 4 * at));
}

/** False if another open file holds a lock that excludes this one. */
export function tryLock(fd: number, kind: 'shared' | 'exclusive'): boolean {
  return flock(fd, (kind === 'shared' ? LOCK_SH : LOCK_EX) | LOCK_NB) === 0;
}

/** Replaces this process, and first undoes what Node did to its streams and signals. Returns only an errno. */
export function execute(file: string, argv: readonly string[], variables: readonly string[]): number {
  for (const fd of [0, 1, 2]) fcntl(fd, F_SETFD, 'int', 0);
  for (const ignored of [SIGPIPE, SIGXFSZ]) signal(ignored, SIG_DFL);
  execve(file, [...argv, null], [...variables, null]);
  return errno();
}
