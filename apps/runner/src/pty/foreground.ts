import { existsSync } from 'node:fs';
import type { TerminalState } from '#terminal/screen/terminal-state';
import { allProcesses, HAS_PROC, type ProcessStatus, type ProcReader, readProc, statusOf, threadsOf } from './proc.js';
import { type Device, deviceOf, isTerminal } from './terminal-device.js';
import { type ThreadWait, threadWait } from './thread-wait.js';

/** A kernel can be built without the `children` files in /proc. */
const LISTS_CHILDREN = existsSync(`/proc/self/task/${process.pid}/children`);
/** Bounds how long one check of a huge process tree, such as a build's, holds the event loop. */
export const THREADS_MAX = 1024;

export type Reading = Pick<TerminalState, 'reading' | 'readsBytes'>;

/** Whether a process that may read this terminal is waiting for input from it. */
export function foregroundReading(leader: number, group: number, terminal: Device, reader: ProcReader): Reading {
  if (!HAS_PROC) return { reading: 'unknown' };
  const first = readingOf(threadWait(group, group, reader), terminal, true);
  if (first.reading === 'yes') return first;

  const seen = new Set<Reading['reading']>();
  let threads = 0;
  for (const { status, thread } of threadsBelow(leader, group)) {
    if (++threads > THREADS_MAX) return { reading: seen.has('listening') ? 'listening' : 'unknown' };
    // Job control holds back only the processes of the terminal's own session, which a sandbox may have left.
    const isInSession = status.session === leader;
    if (isInSession && status.group !== group) continue;
    const found = readingOf(threadWait(status.pid, thread), terminal, isInSession);
    if (found.reading === 'yes') return found;
    if (isInSession || found.reading === 'listening') seen.add(found.reading);
  }
  if (seen.has('listening')) return { reading: 'listening' };
  return { reading: seen.has('unknown') || seen.size === 0 ? 'unknown' : 'no' };
}

function readingOf({ call, fds, bytes }: ThreadWait, terminal: Device, controls: boolean): Reading {
  if (call === 'unknown' || (call === 'read' && fds?.[0]?.target === undefined)) return { reading: 'unknown' };
  // A set that cannot be listed may include the terminal.
  if (fds && !fds.some((fd) => isTerminal(deviceOf(fd), terminal, controls))) return { reading: 'no' };
  return call === 'read' ? { reading: 'yes', readsBytes: bytes } : { reading: 'listening' };
}

export interface Thread {
  readonly status: ProcessStatus;
  readonly thread: number;
}

/** Every thread below the group's leader and the agent's own process, whose children a pipeline's members are. */
export function* threadsBelow(leader: number, group: number): Generator<Thread> {
  const all = LISTS_CHILDREN ? [] : allProcesses();
  const pids = new Set([group, leader]);
  for (const pid of pids) {
    const status = statusOf(pid);
    if (status === undefined || status.zombie) continue;
    for (const other of all) if (other.parent === pid || other.group === group) pids.add(other.pid);
    for (const thread of threadsOf(pid)) {
      yield { status, thread };
      for (const child of readProc(`${pid}/task/${thread}/children`)?.match(/\d+/g) ?? []) pids.add(Number(child));
    }
  }
}
