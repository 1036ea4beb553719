import { closeSync, openSync, readlinkSync, readSync } from 'node:fs';
import { ignoringErrors } from '#platform/errors';
import type { TerminalState } from '#terminal/screen/terminal-state';
import { type ProcReader, readProc } from './proc.js';

export type ReadState = TerminalState['reading'];

/** `opaque` calls may wait for anything: io_uring, and a call resumed after a signal. */
type Wait = 'read' | 'select' | 'poll' | 'epoll' | 'opaque';

const SYSTEM_CALLS: Partial<Record<string, Record<Wait, readonly number[]>>> = {
  x64: { read: [0, 19, 275], select: [23, 270], poll: [7, 271], epoll: [232, 281, 441], opaque: [219, 426] },
  arm64: { read: [63, 65, 76], select: [72], poll: [73], epoll: [22, 441], opaque: [128, 426] },
};
const calls = SYSTEM_CALLS[process.arch];

/** POLLIN and POLLRDNORM, which epoll shares. */
const READABLE = 0x41;
const POLLFD_BYTES = 8;
/** A larger set of descriptors is not searched, and is assumed to include the terminal. */
const WATCHED_MAX = 1024;

/** Whether one thread is waiting for this terminal, judged by the system call that it is blocked in. */
export function threadReading(pid: number, thread: number, slavePath: string, reader?: ProcReader): ReadState {
  const task = `${pid}/task/${thread}`;
  const line = reader ? reader.read(`${task}/syscall`) : readProc(`${task}/syscall`);
  if (line === undefined || calls === undefined) return 'unknown';
  // A running thread has the word "running" here, which matches no call.
  const [call = NaN, first = 0, second = 0] = line.split(' ', 3).map(Number);

  if (calls.read.includes(call)) {
    const target = targetOf(task, first);
    if (target === undefined) return 'unknown';
    return isTerminal(target, slavePath) ? 'yes' : 'no';
  }
  const listening = (fds: readonly number[] | undefined) => (mayWatch(task, fds, slavePath) ? 'listening' : 'no');
  if (calls.epoll.includes(call)) return listening(epollSet(task, first));
  if (calls.select.includes(call)) return listening(selectSet(task, first, second));
  if (calls.poll.includes(call)) return listening(pollSet(task, first, second));
  return calls.opaque.includes(call) ? 'unknown' : 'no';
}

function mayWatch(task: string, fds: readonly number[] | undefined, slavePath: string): boolean {
  if (fds === undefined || fds.length > WATCHED_MAX) return true;
  return fds.some((fd) => {
    const target = targetOf(task, fd);
    // The kernel forbids cycles among epoll sets.
    if (target === 'anon_inode:[eventpoll]') return mayWatch(task, epollSet(task, fd), slavePath);
    return target !== undefined && isTerminal(target, slavePath);
  });
}

function isTerminal(target: string, slavePath: string): boolean {
  return target === slavePath || target === '/dev/tty';
}

function targetOf(task: string, fd: number): string | undefined {
  return ignoringErrors(() => readlinkSync(`/proc/${task}/fd/${fd}`));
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
