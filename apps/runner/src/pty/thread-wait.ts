import { closeSync, openSync, readlinkSync, readSync } from 'node:fs';
import { ignoringErrors } from '#platform/errors';
import { type ProcReader, readProc } from './proc.js';

export interface Descriptor {
  /** Its link under /proc. */
  readonly path: string;
  /** The name of what it is open on. Undefined if it was closed, or may not be inspected. */
  readonly target: string | undefined;
}

/** The system call that one thread is blocked in. */
export interface ThreadWait {
  /**
   * - `read`, `accept`, `watch`: on descriptors, the last by select, poll or epoll.
   * - `join`: for a child, a lock or a signal.
   * - `busy`: running, or in any other call.
   * - `unknown`: /proc does not say, or the call may wait for anything.
   */
  readonly call: 'read' | 'accept' | 'watch' | 'join' | 'sleep' | 'busy' | 'unknown';
  /** The descriptors whose input ends the wait. Undefined if they cannot be listed. */
  readonly fds: readonly Descriptor[] | undefined;
  readonly hasTimeLimit: boolean;
  /** The size of a plain read. */
  readonly bytes?: number;
}

/** Each call with its number on x64, and on arm64 if it exists there. */
const SYSTEM_CALLS = {
  read: [0, 63],
  readv: [19, 65],
  splice: [275, 76],
  recvfrom: [45, 207],
  recvmsg: [47, 212],
  accept: [43, 202],
  accept4: [288, 242],
  select: [23],
  pselect: [270, 72],
  poll: [7],
  ppoll: [271, 73],
  epoll_wait: [232],
  epoll_pwait: [281, 22],
  epoll_pwait2: [441, 441],
  futex: [202, 98],
  sigtimedwait: [128, 137],
  sigsuspend: [130, 133],
  pause: [34],
  wait4: [61, 260],
  waitid: [247, 95],
  nanosleep: [35, 101],
  clock_nanosleep: [230, 115],
  restart_syscall: [219, 128],
  io_uring_enter: [426, 426],
} satisfies Record<string, number[]>;
const column = ['x64', 'arm64'].indexOf(process.arch);
const NAMES = new Map(
  Object.entries(SYSTEM_CALLS).map(([name, numbers]) => [numbers[column], name as keyof typeof SYSTEM_CALLS]),
);

/** POLLIN and POLLRDNORM, which epoll shares. */
const READABLE = 0x41;
const POLLFD_BYTES = 8;
/** A larger set of descriptors is not searched. */
const WATCHED_MAX = 1024;

export function threadWait(pid: number, thread: number, reader?: ProcReader): ThreadWait {
  const task = `${pid}/task/${thread}`;
  const line = reader ? reader.read(`${task}/syscall`) : readProc(`${task}/syscall`);
  const wait = (call: ThreadWait['call'], fds: ThreadWait['fds'], hasTimeLimit = false) => ({
    call,
    fds,
    hasTimeLimit,
  });
  if (line === undefined || column < 0) return wait('unknown', []);
  // A running thread has the word "running" here, which matches no call.
  const [number, ...args] = line.split(' ', 6);
  const [first = 0, second = 0, third = 0] = args.map(Number);
  // A time limit is a pointer that is not null, or a count of milliseconds that is not -1.
  const points = (at: number) => Number(args[at]) !== 0;
  const counts = (at: number) => !args[at]?.endsWith('ffffffff');
  const watch = (fds: number[] | undefined, hasTimeLimit: boolean) => wait('watch', flattened(task, fds), hasTimeLimit);

  switch (NAMES.get(Number(number))) {
    case 'read':
      return { ...wait('read', [descriptor(task, first)]), bytes: third };
    case 'readv':
    case 'splice':
    case 'recvfrom':
    case 'recvmsg':
      return wait('read', [descriptor(task, first)]);
    case 'accept':
    case 'accept4':
      return wait('accept', [descriptor(task, first)]);
    case 'select':
    case 'pselect':
      return watch(selectSet(task, first, second), points(4));
    case 'poll':
      return watch(pollSet(task, first, second), counts(2));
    case 'ppoll':
      return watch(pollSet(task, first, second), points(2));
    case 'epoll_wait':
    case 'epoll_pwait':
      return watch(epollSet(task, first), counts(3));
    case 'epoll_pwait2':
      return watch(epollSet(task, first), points(3));
    case 'futex':
      return wait('join', [], points(3));
    case 'sigtimedwait':
      return wait('join', [], points(2));
    case 'sigsuspend':
    case 'pause':
    case 'wait4':
    case 'waitid':
      return wait('join', []);
    case 'nanosleep':
    case 'clock_nanosleep':
      return wait('sleep', [], true);
    case 'restart_syscall':
    case 'io_uring_enter':
      return wait('unknown', []);
    case undefined:
      return wait('busy', []);
  }
}

export function descriptor(task: string | number, fd: number): Descriptor {
  const path = `/proc/${task}/fd/${fd}`;
  return { path, target: ignoringErrors(() => readlinkSync(path)) };
}

/** Puts the members of an epoll set in its place. The kernel forbids cycles among such sets. */
function flattened(task: string, fds: readonly number[] | undefined): Descriptor[] | undefined {
  if (fds === undefined || fds.length > WATCHED_MAX) return undefined;
  const sets = fds.map((fd) => {
    const watched = descriptor(task, fd);
    return watched.target === 'anon_inode:[eventpoll]' ? flattened(task, epollSet(task, fd)) : [watched];
  });
  return sets.every((set) => set !== undefined) ? sets.flat() : undefined;
}

function epollSet(task: string, epoll: number): number[] | undefined {
  const info = readProc(`${task}/fdinfo/${epoll}`);
  if (info === undefined) return undefined;
  return [...info.matchAll(/^tfd:\s*(\d+) events:\s*([\da-f]+)/gm)]
    .filter(([, , events = '']) => Number.parseInt(events, 16) & READABLE)
    .map(([, fd]) => Number(fd));
}

function selectSet(task: string, count: number, address: number): number[] | undefined {
  if (count === 0 || address === 0) return [];
  const bits = count <= WATCHED_MAX ? memoryOf(task, address, Math.ceil(count / 8)) : undefined;
  return bits && [...Array(count).keys()].filter((fd) => bits.readUInt8(fd >> 3) & (1 << (fd & 7)));
}

function pollSet(task: string, address: number, count: number): number[] | undefined {
  if (count === 0) return [];
  const entries = count <= WATCHED_MAX ? memoryOf(task, address, count * POLLFD_BYTES) : undefined;
  return (
    entries &&
    [...Array(count).keys()]
      .filter((index) => entries.readUInt16LE(index * POLLFD_BYTES + 4) & READABLE)
      .map((index) => entries.readInt32LE(index * POLLFD_BYTES))
  );
}

/** Only a process's memory shows what it passed to select or poll, in which build tools wait for their pipes. */
function memoryOf(task: string, address: number, length: number): Buffer | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(`/proc/${task}/mem`, 'r');
    const bytes = Buffer.alloc(length);
    return readSync(fd, bytes, 0, length, address) === length ? bytes : undefined;
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
