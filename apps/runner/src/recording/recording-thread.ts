import { Worker } from 'node:worker_threads';
import type { Log } from '#platform/log';
import { packageFile } from '#platform/package-file';
import type { Addressed, Batch, Progress } from './messages.js';

/** The way to the thread that writes recordings. It starts with the first batch, and again after a crash. */
export class RecordingThread {
  private worker: Worker | undefined;
  private readonly listeners = new Map<number, (progress: Progress) => void>();
  private count = 0;

  constructor(private readonly log: Log) {}

  /** Returns the function that sends one recording's batches, whose bytes it takes away. */
  open(listener: (progress: Progress) => void): (batch: Batch) => void {
    const id = ++this.count;
    this.listeners.set(id, listener);
    return (batch) =>
      (this.worker ??= this.start()).postMessage([id, batch] satisfies Addressed<Batch>, [batch.bytes.buffer]);
  }

  async close(): Promise<void> {
    await this.worker?.terminate();
  }

  private start(): Worker {
    return new Worker(packageFile('dist/bin/recording-worker.js'))
      .on('message', ([id, progress]: Addressed<Progress>) => this.tell(id, progress))
      .on('error', (error) => {
        this.log.error('The thread that writes recordings has failed', error);
        this.worker = undefined;
        for (const id of this.listeners.keys()) this.tell(id, { failed: 'an internal error' });
      });
  }

  private tell(id: number, progress: Progress): void {
    const listener = this.listeners.get(id);
    if ('finished' in progress || 'failed' in progress) this.listeners.delete(id);
    listener?.(progress);
  }
}
