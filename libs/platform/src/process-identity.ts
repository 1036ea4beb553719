import { readFileSync } from 'node:fs';

/** Tells a process from a later one with the same pid. Undefined once it is gone, or is only a zombie. */
export function identityOf(pid: number): string | undefined {
  try {
    process.kill(pid, 0);
  } catch {
    return undefined;
  }
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const startedAt = fields[18] ?? '';
    return state === 'Z' ? undefined : `${startedAt} ${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()}`;
  } catch {
    // With no /proc, the pid is all that there is to go by.
    return '';
  }
}
