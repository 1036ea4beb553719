import type { ChildProcess } from 'node:child_process';

const STOP_WITHIN_MS = 20_000;
/** A process that dies before it is ready would only die again at once. */
const RETRY_UNREADY_MS = 500;

export interface Recipe {
  spawn(): ChildProcess;
  /** Calls `ready` once the child serves. */
  awaitReady(child: ChildProcess, ready: () => void): void;
  /** Why a first start failed. */
  failure(cause: string): Error;
  restarted(pid: number | undefined, cause: string): void;
}

/** A child process that is started again whenever it dies. */
export class KeptProcess {
  private child: ChildProcess | undefined;
  private gone: Promise<unknown> = Promise.resolve();
  private stopping = false;
  private retry: NodeJS.Timeout | undefined;

  constructor(private readonly recipe: Recipe) {}

  get pid(): number | undefined {
    return this.child?.pid;
  }

  async start(): Promise<void> {
    const cause = await this.launch(false);
    if (cause !== undefined) throw this.recipe.failure(cause);
  }

  async stop(): Promise<void> {
    this.stopping = true;
    clearTimeout(this.retry);
    this.child?.kill('SIGTERM');
    this.child?.kill('SIGCONT');
    const overdue = setTimeout(() => this.child?.kill('SIGKILL'), STOP_WITHIN_MS);
    await this.gone;
    clearTimeout(overdue);
  }

  /** Resolves to undefined once it is ready, or to why it went before that. */
  private launch(wasEverReady: boolean): Promise<string | undefined> {
    const child = (this.child = this.recipe.spawn());
    const gone = new Promise<string>((resolve) => {
      child.on('error', (error) => resolve(error.message));
      child.once('exit', (code, signal) => resolve(signal ?? `exit code ${code ?? 'unknown'}`));
    });
    this.gone = gone;
    return new Promise((resolve) => {
      let isReady = false;
      this.recipe.awaitReady(child, () => {
        isReady = true;
        resolve(undefined);
      });
      void gone.then((cause) => {
        resolve(cause);
        if (this.stopping || !(isReady || wasEverReady)) return;
        this.retry = setTimeout(() => this.relaunch(cause), isReady ? 0 : RETRY_UNREADY_MS);
      });
    });
  }

  private relaunch(cause: string): void {
    void this.launch(true);
    this.recipe.restarted(this.pid, cause);
  }
}
