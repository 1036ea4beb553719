import { existsSync } from 'node:fs';
import { allProcesses, HAS_PROC, type ProcReader, readProc, statusOf, threadsOf } from './proc.js';
import { threadReading, type ReadState } from './thread-wait.js';

/** A kernel can be built without the `children` files in /proc. */
const LISTS_CHILDREN = existsSync(`/proc/self/task/${process.pid}/children`);
/** Bounds how long one check of a huge process tree, such as a build's, holds the event loop. */
const THREADS_MAX = 1024;

/** Whether a process of the foreground group is waiting for input from this terminal. */
export function foregroundReading(leader: number, group: number, slavePath: string, reader: ProcReader): ReadState {
  if (!HAS_PROC) return 'unknown';
  if (threadReading(group, group, slavePath, reader) === 'yes') return 'yes';

  const seen = new Set<ReadState>();
  let threads = 0;
  for (const { pid, thread, foreground } of LISTS_CHILDREN ? descend(leader, group) : search(group)) {
    if (++threads > THREADS_MAX) return seen.has('listening') ? 'listening' : 'unknown';
    if (!foreground) continue;
    const reading = threadReading(pid, thread, slavePath);
    if (reading === 'yes') return 'yes';
    seen.add(reading);
  }
  if (seen.has('listening')) return 'listening';
  return seen.has('unknown') || seen.size === 0 ? 'unknown' : 'no';
}

interface Thread {
  readonly pid: number;
  readonly thread: number;
  readonly foreground: boolean;
}

/** Every thread below the group's leader and the agent's own process, whose children a pipeline's members are. */
function* descend(leader: number, group: number): Generator<Thread> {
  const pids = new Set([group, leader]);
  for (const pid of pids) {
    const status = statusOf(pid);
    if (status === undefined || status.zombie) continue;
    for (const thread of threadsOf(pid)) {
      yield { pid, thread, foreground: status.group === group };
      for (const child of readProc(`${pid}/task/${thread}/children`)?.match(/\d+/g) ?? []) pids.add(Number(child));
    }
  }
}

function* search(group: number): Generator<Thread> {
  for (const { pid } of allProcesses().filter((status) => status.group === group && !status.zombie)) {
    for (const thread of threadsOf(pid)) yield { pid, thread, foreground: true };
  }
}
