import type { ProgramWait } from '#terminal/screen/terminal-state';
import { type Thread, threadsBelow, THREADS_MAX } from './foreground.js';
import { descriptorsOf, readProc } from './proc.js';
import { deviceOf, isAnyTerminal } from './terminal-device.js';
import { descriptor, type ThreadWait, threadWait } from './thread-wait.js';

/** What only the program's own processes, or a signal, can make readable. */
const INTERNAL = /^pipe:|^anon_inode:\[(?:eventfd|signalfd|pidfd|io_uring)\]|^pidfd:|\/ptmx$/;
const TIMER = 'anon_inode:[timerfd]';
const SOCKET = /^socket:\[(\d+)\]$/;

interface Waiting extends Thread, ThreadWait {
  readonly readsKeys: boolean;
}

/**
 * Looks at every thread of the agent and of all that it started. The reader may be on another terminal than the
 * agent's, behind a relay such as `script`.
 */
export function programWait(leader: number, group: number): ProgramWait | undefined {
  const threads: Waiting[] = [];
  for (const each of threadsBelow(leader, group)) {
    if (threads.length === THREADS_MAX) return undefined;
    const wait = threadWait(each.status.pid, each.thread);
    threads.push({ ...each, ...wait, readsKeys: wait.fds?.some((fd) => isAnyTerminal(deviceOf(fd))) ?? false });
  }
  const readers = threads.filter(({ readsKeys }) => readsKeys);
  const innermost = readers.at(-1);
  if (!innermost) return undefined;
  return {
    besides: besidesInput(threads, readers),
    readers: readers.map(({ status }) => status.pid).join(' '),
    name: innermost.status.name,
    isBlocked: innermost.call === 'read' && isMain(innermost),
    isShell: innermost.status.controlsJobs,
  };
}

function besidesInput(threads: readonly Waiting[], readers: readonly Waiting[]): ProgramWait['besides'] {
  const isPaired = socketPairsOf(threads);
  const found = new Set<ProgramWait['besides']>();
  for (const waiting of threads) {
    const { status, call, fds, hasTimeLimit } = waiting;
    const reader = readers.find((each) => each.status === status);
    const others = (fds ?? []).filter((fd) => !INTERNAL.test(fd.target ?? '') && !isAnyTerminal(deviceOf(fd)));
    if (call === 'busy' || call === 'unknown' || fds === undefined) found.add('work');
    if (others.some(({ target }) => target !== TIMER && !isPaired(target))) found.add(reader ? 'requests' : 'work');
    // A runtime's helper threads wake by themselves to tidy up. They matter only where the main one is not the reader.
    const isHelper = !isMain(waiting) && (reader === undefined ? call === 'join' : isMain(reader));
    if (!isHelper && (hasTimeLimit || others.some(({ target }) => target === TIMER)))
      found.add(reader ? 'timer' : 'work');
  }
  return (['requests', 'work', 'timer'] as const).find((kind) => found.has(kind)) ?? 'nothing';
}

function isMain({ status, thread }: Thread): boolean {
  return status.pid === thread;
}

/**
 * Returns a test for a socket whose other end these processes hold too, as Node's pipes to its children are. /proc does
 * not name a socket's peer, but the two ends of a pair are numbered one after the other.
 */
function socketPairsOf(threads: readonly Thread[]): (target: string | undefined) => boolean {
  const numberOf = (target: string | undefined) => Number(SOCKET.exec(target ?? '')?.[1]);
  const pids = threads.filter(isMain).map(({ status }) => status.pid);
  let held: Set<number> | undefined;
  let unixSockets: string | undefined;
  return (target) => {
    const socket = numberOf(target);
    if (Number.isNaN(socket)) return false;
    held ??= new Set(pids.flatMap((pid) => descriptorsOf(pid).map((fd) => numberOf(descriptor(pid, fd).target))));
    if (!held.has(socket - 1) && !held.has(socket + 1)) return false;
    unixSockets ??= readProc(`${pids.at(-1)}/net/unix`) ?? '';
    // The row of a connected socket with no name.
    return new RegExp(String.raw` 03 +${socket}$`, 'm').test(unixSockets);
  };
}
