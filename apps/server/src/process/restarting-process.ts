import type { ChildProcess } from 'node:child_process';

const STOP_WITHIN_MS = 20_000;
/** The pause after a process died before it was ready, since it would probably die again at once. */
const RETRY_UNREADY_MS = 500;

export interface ProcessSpec {
  spawn(): ChildProcess;
  /** Calls `ready` once the child serves. */
  watchForReady(child: ChildProcess, ready: () => void): void;
  /** The error to throw if the first start fails. */
  startFailure(cause: string): Error;
  onRestart(pid: number | undefined, cause: string): void;
}

/** A child process that is started again whenever it dies. */
export class RestartingProcess {
  private child: ChildProcess | undefined;
  private exited: Promise<unknown> = Promise.resolve();
  private stopping = false;
  private retry: NodeJS.Timeout | undefined;

  constructor(private readonly spec: ProcessSpec) {}

  get pid(): number | undefined {
    return this.child?.pid;
  }

  async start(): Promise<void> {
    const cause = await this.launch(false);
    if (cause !== undefined) throw this.spec.startFailure(cause);
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    this.stopping = true;
    clearTimeout(this.retry);
    this.child?.kill(signal);
    this.child?.kill('SIGCONT');
    const overdue = setTimeout(() => this.child?.kill('SIGKILL'), STOP_WITHIN_MS);
    await this.exited;
    clearTimeout(overdue);
  }

  /** Resolves to undefined once it is ready, or to the cause if it exits before that. */
  private launch(wasEverReady: boolean): Promise<string | undefined> {
    const child = (this.child = this.spec.spawn());
    const exited = new Promise<string>((resolve) => {
      child.on('error', (error) => resolve(error.message));
      child.once('exit', (code, signal) => resolve(signal ?? `exit code ${code ?? 'unknown'}`));
    });
    this.exited = exited;
    return new Promise((resolve) => {
      let isReady = false;
      this.spec.watchForReady(child, () => {
        isReady = true;
        resolve(undefined);
      });
      void exited.then((cause) => {
        resolve(cause);
        if (this.stopping || !(isReady || wasEverReady)) return;
        this.retry = setTimeout(() => this.relaunch(cause), isReady ? 0 : RETRY_UNREADY_MS);
      });
    });
  }

  private relaunch(cause: string): void {
    void this.launch(true);
    this.spec.onRestart(this.pid, cause);
  }
}
