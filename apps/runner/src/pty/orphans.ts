import { readProc, statusOf } from './proc.js';
import { terminateTree, ProcfsTree } from './process-tree.js';

/** A name that no other process will ever have, unlike its pid. Null when it is gone, or /proc cannot tell. */
export function processIdentity(pid: number): string | null {
  const boot = readProc('sys/kernel/random/boot_id')?.trim();
  const status = statusOf(pid);
  return boot && status ? `${pid}:${status.startedAt}:${boot}` : null;
}

/**
 * Ends an agent that outlived its runner, with all that it started. Once the agent itself is gone nothing proves that
 * a process was its own, so nothing is signalled. Rejects when something is still there after SIGKILL.
 */
export async function endOrphan(identity: string): Promise<void> {
  const pid = Number.parseInt(identity, 10);
  const leader = statusOf(pid);
  if (processIdentity(pid) !== identity) return;
  if (!(await terminateTree(new ProcfsTree(leader, pid)))) {
    throw new Error(`Process ${pid}, or one that it started, outlived SIGKILL. End it by hand.`);
  }
}
