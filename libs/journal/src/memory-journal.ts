import { spanOf } from './port/commit.js';
import type { Commit, Journal, Removal, StoredEvent, StreamHead } from './port/journal.js';

interface Stream {
  readonly events: StoredEvent[];
  closedAtSeq: number | null;
}

/** A journal for tests and the simulation. It sets no timer, so it cannot change the order of their events. */
export class MemoryJournal implements Journal {
  private streams = new Map<string, Stream>();
  private open = new Map<string, Stream>();
  private closed = false;

  /** Another handle on the same events, as a restarted or second process would have. */
  reopen(): MemoryJournal {
    const journal = new MemoryJournal();
    journal.streams = this.streams;
    journal.open = this.open;
    return journal;
  }

  append(name: string, commit: Commit): Promise<'appended' | 'conflict'> {
    return this.whileOpen(() => {
      const { first, last } = spanOf(commit);
      const stream = this.streams.get(name) ?? { events: [], closedAtSeq: null };
      if (first !== stream.events.length + 1) return 'conflict';
      for (const { seq, body, hash } of commit.events) stream.events.push({ seq, body, hash });
      if (commit.closes) stream.closedAtSeq ??= last;
      this.streams.set(name, stream);
      if (stream.closedAtSeq === null) this.open.set(name, stream);
      else this.open.delete(name);
      return 'appended';
    });
  }

  remove(name: string): Promise<Removal> {
    return this.whileOpen(() => {
      if (this.open.has(name)) return 'open';
      return this.streams.delete(name) ? 'removed' : 'unknown';
    });
  }

  read(name: string, fromSeq: number, limit: number): Promise<readonly StoredEvent[]> {
    const start = Math.max(fromSeq - 1, 0);
    return this.whileOpen(() => this.streams.get(name)?.events.slice(start, start + limit) ?? []);
  }

  openStreams(): Promise<readonly StreamHead[]> {
    return this.whileOpen(() => [...this.open].map(toHead));
  }

  async *closedStreams(): AsyncGenerator<StreamHead> {
    for (const entry of await this.whileOpen(() => this.streams)) {
      if (entry[1].closedAtSeq !== null) yield toHead(entry);
    }
  }

  findStreams(prefix: string, limit: number): Promise<readonly StreamHead[]> {
    return this.whileOpen(() => {
      const found = [...this.streams].filter(([name]) => name.startsWith(prefix));
      return found.reverse().slice(0, limit).map(toHead);
    });
  }

  close(): Promise<void> {
    this.closed = true;
    return Promise.resolve();
  }

  private whileOpen<T>(work: () => T): Promise<T> {
    return new Promise((resolve) => {
      if (this.closed) throw new Error('The journal is closed.');
      resolve(work());
    });
  }
}

function toHead([stream, { events, closedAtSeq }]: [string, Stream]): StreamHead {
  return { stream, seq: events.length, closedAtSeq };
}
