import { spanOf } from '#journal/port/commit';

/** A journal for tests and the simulation. It sets no timer, so it cannot change the order of their events. */
export class MemoryJournal {
  streams = new Map();
  open = new Map();
  closed = false;

  /** Another handle on the same events, as a restarted or second process would have. */
  reopen() {
    const journal = new MemoryJournal();
    journal.streams = this.streams;
    journal.open = this.open;
    return journal;
  }

  append(name, commit) {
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

  remove(name) {
    return this.whileOpen(() => {
      if (this.open.has(name)) return 'open';
      return this.streams.delete(name) ? 'removed' : 'unknown';
    });
  }

  read(name, fromSeq, limit) {
    const start = Math.max(fromSeq - 1, 0);
    return this.whileOpen(() => this.streams.get(name)?.events.slice(start, start + limit) ?? []);
  }

  openStreams() {
    return this.whileOpen(() => [...this.open].map(toHead));
  }

  async *closedStreams() {
    for (const entry of await this.whileOpen(() => this.streams)) {
      if (entry[1].closedAtSeq !== null) yield toHead(entry);
    }
  }

  findStreams(prefix, limit) {
    return this.whileOpen(() => {
      const found = [...this.streams].filter(([name]) => name.startsWith(prefix));
      return found.reverse().slice(0, limit).map(toHead);
    });
  }

  close() {
    this.closed = true;
    return Promise.resolve();
  }

  whileOpen(work) {
    return new Promise((resolve) => {
      if (this.closed) throw new Error('The journal is closed.');
      resolve(work());
    });
  }
}

function toHead([stream, { events, closedAtSeq }]) {
  return { stream, seq: events.length, closedAtSeq };
}
