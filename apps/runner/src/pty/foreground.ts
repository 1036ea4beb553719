import { existsSync } from 'node:fs';
import { allProcesses, HAS_PROC, type ProcReader, readProc, statusOf, threadsOf } from './proc.js';
import { threadReading, type ReadState } from './thread-wait.js';

/** Kernels can be built without these lists. */
const LISTS_CHILDREN = existsSync(`/proc/self/task/${process.pid}/children`);
/** Bounds the time for which one look at a huge build holds the event loop. */
const THREADS_MAX = 1024;

/** Whether a process of the foreground group waits for this terminal. */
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

/** Starts at the session's leader too, since the members of a pipeline are its children and not each other's. */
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
