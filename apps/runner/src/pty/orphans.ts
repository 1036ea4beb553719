import { readProc, statusOf } from './proc.js';
import { terminateTree, ProcfsTree } from './process-tree.js';

/** Identifies a process by pid, start time and boot, since a pid is reused. Null if it is gone or there is no /proc. */
export function processIdentity(pid: number): string | null {
  const boot = readProc('sys/kernel/random/boot_id')?.trim();
  const status = statusOf(pid);
  return boot && status ? `${pid}:${status.startedAt}:${boot}` : null;
}

/**
 * Ends an agent that outlived its runner, with all that it started. If the agent itself is gone, nothing proves which
 * processes were its own, so none is signalled. Rejects if one outlives SIGKILL.
 */
export async function endOrphan(identity: string): Promise<void> {
  const pid = Number.parseInt(identity, 10);
  if (processIdentity(pid) !== identity) return;
  if (!(await endProcess(pid))) {
    throw new Error(`Process ${pid}, or one that it started, outlived SIGKILL. End it by hand.`);
  }
}

/** Ends a process that is known to be an agent, with all that it started. False if one outlives SIGKILL. */
export function endProcess(pid: number): Promise<boolean> {
  return terminateTree(new ProcfsTree(statusOf(pid), pid));
}
