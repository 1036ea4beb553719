import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { IndexApi } from '#contracts/messages/projector';
import { Refusal } from '#domain/refusals';
import type { Log, LogFields, LogLevel } from '#platform/log';
import { packageFile } from '#platform/package-file';
import { logFailure } from '#platform/retry';

const CATCH_UP_EVERY_MS = 30_000;

export interface IndexPlace {
  /** A file's path or a store's URL. */
  readonly journal: string;
  readonly file: string;
}

type Method = keyof IndexApi | 'catchUp';
type Reply = { id: number; answer?: unknown; error?: { message: string } };
export type ThreadRequest = { id: number; method: Method; query: object } | 'stop';
export type ThreadMessage = Reply | { level: LogLevel; message: string; fields: LogFields };

/** The index, in a thread of its own so that no decision waits for it. That starts when it is first needed. */
export class ThreadedIndex {
  private worker: Worker | undefined;
  private readonly waiting = new Map<number, (reply: Omit<Reply, 'id'>) => void>();
  private requests = 0;
  private timer: NodeJS.Timeout | undefined;
  private isStopped = false;

  constructor(
    private readonly place: IndexPlace,
    private readonly log: Log,
  ) {}

  ask<Name extends keyof IndexApi>(method: Name, query: Parameters<IndexApi[Name]>[0]) {
    return this.send(method, query) as ReturnType<IndexApi[Name]>;
  }

  /** Reads new events from time to time, so that a query after a long night finds little left to do. */
  keepUp(): void {
    this.timer = setTimeout(() => {
      // It must not bring back a data folder that was moved away.
      if (!existsSync(dirname(this.place.file))) return this.keepUp();
      void this.send('catchUp', {})
        .catch(logFailure(this.log, 'Updating the index'))
        .then(() => this.isStopped || this.keepUp());
    }, CATCH_UP_EVERY_MS).unref();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    const { worker } = this;
    worker?.postMessage('stop' satisfies ThreadRequest);
    if (worker) await once(worker, 'exit').catch(logFailure(this.log, "Stopping the index's thread"));
  }

  private async send(method: Method, query: object): Promise<unknown> {
    const id = ++this.requests;
    (this.worker ??= this.start()).postMessage({ id, method, query } satisfies ThreadRequest);
    const { answer, error } = await new Promise<Omit<Reply, 'id'>>((resolve) => this.waiting.set(id, resolve));
    this.waiting.delete(id);
    if (error) throw Refusal.from(error) ?? new Error(error.message);
    return answer;
  }

  private start(): Worker {
    return new Worker(packageFile('dist/bin/index-thread.js'), { workerData: this.place })
      .on('message', (message: ThreadMessage) => {
        if ('id' in message) this.waiting.get(message.id)?.(message);
        else this.log[message.level === 'info' ? 'info' : 'warn'](message.message, message.fields);
      })
      .on('error', (error) => this.log.error("The index's thread failed", error))
      .on('exit', () => {
        this.worker = undefined;
        for (const settle of this.waiting.values()) settle({ error: new Refusal('index_unavailable') });
      });
  }
}
