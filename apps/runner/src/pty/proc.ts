import { closeSync, openSync, readdirSync, readSync } from 'node:fs';
import { ignoringErrors } from '#platform/errors';

export { HAS_PROC } from '#platform/system-support';

export interface ProcessStatus {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  readonly session: number;
  readonly name: string;
  /** It leads a process group and ignores the signals that stop a job, as only an interactive shell does. */
  readonly controlsJobs: boolean;
  readonly ignoresSuspend: boolean;
  /** It has a handler for SIGCONT. */
  readonly awaitsContinue: boolean;
  /** In clock ticks since boot. With the pid it names one process for the whole boot. */
  readonly startedAt: number;
  readonly stopped: boolean;
  /** It has ended, and only waits to be reaped. */
  readonly zombie: boolean;
}

/** SIGTSTP and SIGTTOU, in a mask of signals. */
const JOB_STOPS = 0x280000;
const SIGTSTP = 0x80000;
const SIGCONT = 0x20000;

const scratch = Buffer.allocUnsafe(16 * 1024);

/** Reads a file under /proc, in half the time of `readFileSync`. Undefined if it is gone or may not be read. */
export function readProc(path: string): string | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(`/proc/${path}`, 'r');
    let text = '';
    for (let count; (count = readSync(fd, scratch)) > 0;) text += scratch.toString('latin1', 0, count);
    return text;
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** Reads short files as `readProc` does, but keeps the last one open, since opening takes most of the time. */
export class ProcReader {
  private kept: { readonly path: string; readonly fd: number } | undefined;

  read(path: string): string | undefined {
    if (this.kept?.path !== path) this.close();
    try {
      this.kept ??= { path, fd: openSync(`/proc/${path}`, 'r') };
      return scratch.toString('latin1', 0, readSync(this.kept.fd, scratch, 0, scratch.length, 0));
    } catch {
      // The descriptor belongs to the process that has ended, even if another has its pid, so it is opened anew.
      this.close();
      return undefined;
    }
  }

  close(): void {
    if (this.kept) closeSync(this.kept.fd);
    this.kept = undefined;
  }
}

export function statusOf(pid: number): ProcessStatus | undefined {
  const stat = readProc(`${pid}/stat`);
  if (!stat) return undefined;
  // The name before these fields may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, parent, group, session] = fields;
  const threads = Number(fields[17]);
  return {
    pid,
    parent: Number(parent),
    group: Number(group),
    session: Number(session),
    name: stat.slice(stat.indexOf('(') + 1, stat.lastIndexOf(')')),
    controlsJobs: Number(group) === pid && (Number(fields[30]) & JOB_STOPS) === JOB_STOPS,
    ignoresSuspend: (Number(fields[30]) & SIGTSTP) !== 0,
    awaitsContinue: (Number(fields[31]) & SIGCONT) !== 0,
    startedAt: Number(fields[19]),
    stopped: state === 'T',
    // A process whose first thread has ended shows as a zombie while its other threads run on.
    zombie: (state === 'Z' || state === 'X') && threads <= 1,
  };
}

export function allProcesses(): ProcessStatus[] {
  return numberedEntries('').flatMap((pid) => statusOf(pid) ?? []);
}

/** A pid is not reused within this time, since the kernel hands them out in a long cycle. */
export const PID_KEPT_MS = 1_000;

let recent = { at: -Infinity, statuses: new Map<number, ProcessStatus>() };

/** All processes, each with a status up to `PID_KEPT_MS` old, so that stopping many agents reads /proc only once. */
export function recentProcesses(): ProcessStatus[] {
  if (performance.now() - recent.at > PID_KEPT_MS) recent = { at: performance.now(), statuses: new Map() };
  return numberedEntries('').flatMap((pid) => {
    const status = recent.statuses.get(pid) ?? statusOf(pid);
    if (status) recent.statuses.set(pid, status);
    return status ?? [];
  });
}

export function threadsOf(pid: number): number[] {
  return numberedEntries(`${pid}/task`);
}

export function descriptorsOf(pid: number): number[] {
  return numberedEntries(`${pid}/fd`);
}

function numberedEntries(folder: string): number[] {
  return (ignoringErrors(() => readdirSync(`/proc/${folder}`)) ?? []).map(Number).filter(Number.isInteger);
}
