import { setTimeout as sleep } from 'node:timers/promises';
import { PID_KEPT_MS, recentProcesses, statusOf, type ProcessStatus } from './proc.js';

const GRACE_MS = 3_000;
/** SIGKILL cannot be refused, but a process stuck in the kernel or owned by another user outlasts it. */
const KILL_WAIT_MS = 5_000;
const POLL_MS = 10;

/** An agent's process, called the leader, and all the processes that it started. */
export interface ProcessTree {
  /** Call when the leader has been reaped, since its pid may be reused from then on. */
  leaderReaped(): void;
  /** Whether nothing but zombies is left. */
  isOver(): boolean;
  signal(signal: 'SIGTERM' | 'SIGKILL'): void;
}

/** Sends one SIGTERM, and SIGKILL after a grace period. False if a process outlives both. */
export async function terminateTree(tree: ProcessTree): Promise<boolean> {
  tree.signal('SIGTERM');
  const killAt = performance.now() + GRACE_MS;
  while (!tree.isOver()) {
    const now = performance.now();
    if (now > killAt + KILL_WAIT_MS) return false;
    // Repeated, for whatever was forked since the last one.
    if (now >= killAt) tree.signal('SIGKILL');
    await sleep(POLL_MS);
  }
  return true;
}

/**
 * The tree as /proc shows it: the leader's POSIX session, and those that its descendants opened, as agents do for shell
 * commands. Session ids are reused, so one counts only while it holds a process known to be in the tree.
 */
export class ProcfsTree implements ProcessTree {
  private members: readonly ProcessStatus[];
  private sessions: ReadonlySet<number>;
  private seenAt = performance.now();

  constructor(leader: ProcessStatus | undefined, id: number) {
    this.members = leader ? [leader] : [];
    this.sessions = new Set([id]);
  }

  leaderReaped(): void {
    this.seenAt = performance.now();
    this.scan();
  }

  isOver(): boolean {
    const waiting = this.members.some((member) => {
      const now = statusOf(member.pid);
      return now?.startedAt === member.startedAt && !now.zombie;
    });
    if (!waiting) return this.scan().length === 0;
    this.seenAt = performance.now();
    return false;
  }

  signal(signal: 'SIGTERM' | 'SIGKILL'): void {
    const alive = this.scan();
    // A signal to a group also reaches a child forked since the scan. Just after its own fork, though, the leader is
    // still in the runner's group.
    const targetOf = ({ pid, group, session }: ProcessStatus) => (this.sessions.has(session) ? -group : pid);
    for (const target of new Set(alive.map(targetOf))) sendSignal(target, signal);
    for (const { pid, stopped } of alive) if (stopped) sendSignal(pid, 'SIGCONT');
  }

  private scan(): ProcessStatus[] {
    const watched = performance.now() - this.seenAt < PID_KEPT_MS;
    const all = this.members.length > 0 || this.sessions.size > 0 ? recentProcesses() : [];
    // An outside process never joins the tree, so only the members' statuses need to be fresh.
    const members = new Map<number, ProcessStatus>();
    const take = ({ pid, startedAt }: ProcessStatus) => {
      const now = members.has(pid) ? undefined : statusOf(pid);
      if (now?.startedAt === startedAt) members.set(pid, now);
    };
    this.members.forEach(take);
    const sessions = new Set(
      [...this.sessions].filter((id) => watched || [...members.values()].some(({ session }) => session === id)),
    );
    for (const other of all) if (sessions.has(other.session)) take(other);
    // A map's loop also visits what is added on the way.
    for (const { pid, session } of members.values()) {
      if (pid === session) sessions.add(session);
      for (const other of all) if (other.parent === pid || sessions.has(other.session)) take(other);
    }
    this.members = [...members.values()];
    this.sessions = new Set(this.members.map(({ session }) => session).filter((id) => sessions.has(id)));
    this.seenAt = performance.now();
    return this.members.filter(({ zombie }) => !zombie);
  }
}

/** Without /proc, only the leader's process group can be found, and a later one with its id looks the same. */
export class ProcessGroupTree implements ProcessTree {
  private over = false;
  private reaped = false;
  private ending = false;

  constructor(private readonly leader: number) {}

  leaderReaped(): void {
    this.reaped = true;
  }

  isOver(): boolean {
    this.over ||= this.reaped && !sendSignal(-this.leader, 0);
    return this.over;
  }

  signal(signal: 'SIGTERM' | 'SIGKILL'): void {
    // If the leader was reaped before the stop began, the group's id may be another's by now, so nothing is sent.
    this.ending ||= !this.reaped;
    if (!this.ending || this.isOver()) return;
    if (!sendSignal(-this.leader, signal) && !this.reaped) sendSignal(this.leader, signal);
    sendSignal(-this.leader, 'SIGCONT');
  }
}

/** Sends a signal to a pid, or to a group if negative. Returns whether the target exists. */
export function sendSignal(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
