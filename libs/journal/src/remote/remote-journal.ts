import { setTimeout as sleep } from 'node:timers/promises';
import { serviceLog } from '#platform/log';
import { logFailure } from '#platform/retry';
import { spanOf } from '../port/commit.js';
import type { Commit, Journal, Removal, StoredEvent, StreamHead } from '../port/journal.js';
import { Catalogue } from './catalogue.js';
import { Recent } from './recent.js';
import type { Server, Tail } from './server.js';

const TRIES = 20;
const BACK_OFF_MS = 10;

/** A journal on a server that offers a conditional write to one stream at a time. */
export class RemoteJournal implements Journal {
  private readonly catalogue: Catalogue;
  private readonly tails = new Recent<Tail>();
  private readonly working = new Set<Promise<unknown>>();
  private closing: Promise<void> | undefined;
  private isMarkingClosed = false;

  constructor(
    private readonly server: Server,
    private readonly access: 'read' | 'write',
  ) {
    this.catalogue = new Catalogue(server);
  }

  append(stream: string, commit: Commit): Promise<'appended' | 'conflict'> {
    return this.whileOpen(async () => {
      const { first, last } = spanOf(commit);
      let tail = this.tails.take(stream);
      let listedAt: number | undefined;
      for (let tries = 0; tries < TRIES; tries++) {
        if (tries > 0 || tail?.seq !== first - 1) tail = await this.server.tail(stream);
        if (first !== (tail?.seq ?? 0) + 1) return 'conflict';
        listedAt = tail?.listedAt ?? listedAt ?? (await this.catalogue.add(stream));
        const marks = { listedAt, closedAtSeq: tail?.closedAtSeq ?? (commit.closes ? last : null) };
        const position = await this.server.write(stream, tail, commit.events, marks);
        if (position !== 'lost') {
          this.tails.keep(stream, { ...marks, seq: last, position });
          return 'appended';
        }
        // Not yet a conflict: a cluster also refuses a write while another writer's is under way, and that may fail.
        await sleep(tries * BACK_OFF_MS);
      }
      throw new Error(
        `The server keeps refusing a commit to ${stream} as a conflict, but holds no conflicting commit.`,
      );
    });
  }

  remove(stream: string): Promise<Removal> {
    return this.whileOpen(async () => {
      const tail = await this.server.tail(stream);
      if (!tail) return 'unknown';
      if (tail.closedAtSeq === null) return 'open';
      // First, because an erased stream that is still listed as open looks like one that is about to begin.
      await this.catalogue.markClosed([stream]);
      await this.server.erase(stream);
      await this.catalogue.trim();
      return 'removed';
    });
  }

  read(stream: string, fromSeq: number, limit: number): Promise<readonly StoredEvent[]> {
    return this.whileOpen(async () => (limit > 0 ? this.server.read(stream, Math.max(fromSeq, 1), limit) : []));
  }

  openStreams(): Promise<readonly StreamHead[]> {
    return this.whileOpen(async () => {
      const heads = await this.catalogue.listedOpen();
      this.markClosedInBackground(heads.filter(({ closedAtSeq }) => closedAtSeq !== null).map(({ stream }) => stream));
      return heads.filter(({ closedAtSeq }) => closedAtSeq === null);
    });
  }

  async *closedStreams(): AsyncGenerator<StreamHead> {
    const heads = this.catalogue.closed();
    for (;;) {
      const next = await this.whileOpen(() => heads.next());
      if (next.done) return;
      yield next.value;
    }
  }

  findStreams(prefix: string, limit: number): Promise<readonly StreamHead[]> {
    return this.whileOpen(() => this.catalogue.find(prefix, limit));
  }

  close(): Promise<void> {
    return (this.closing ??= Promise.allSettled(this.working).then(() => this.server.close()));
  }

  /** This only saves `openStreams` some requests, and its next call tries again after a failure. */
  private markClosedInBackground(closed: readonly string[]): void {
    if (closed.length === 0 || this.access === 'read' || this.isMarkingClosed) return;
    this.isMarkingClosed = true;
    void this.whileOpen(() => this.catalogue.markClosed(closed))
      .catch(logFailure(serviceLog('journal'), "Marking streams as closed in the journal's catalogue"))
      .finally(() => (this.isMarkingClosed = false));
  }

  private async whileOpen<T>(work: () => Promise<T>): Promise<T> {
    if (this.closing) throw new Error('The journal is closed.');
    const result = work();
    this.working.add(result);
    try {
      return await result;
    } finally {
      this.working.delete(result);
    }
  }
}
