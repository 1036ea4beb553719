import type { StoredMsg } from '@nats-io/jetstream';
import { JournalDamaged } from '../port/errors.js';
import type { StoredEvent } from '../port/journal.js';
import { Recent } from '../remote/recent.js';
import type { Entry, Listing, Marks, Server, Tail } from '../remote/server.js';
import type { Messages } from './messages.js';
import { Subjects } from './subjects.js';

/** Small, because asking for a stream's tail fetches its last commit. */
const INLINE_BYTES_MAX = 32 * 1024;
const PART_BYTES_MAX = 512 * 1024;

/** A commit is one message, so it is atomic. A large one's events are stored first, in parts that only it points to. */
type CommitMessage = Marks & { first: number; last: number } & ({ events: StoredEvent[] } | { parts: number[] });
type EntryMessage = Entry & { previous: number };

/** The commit in which a stream's last read ended, so that the next page needs no search. */
interface Bookmark {
  readonly first: number;
  readonly last: number;
  readonly position: number;
}

/** A whole journal in one JetStream stream, with a subject for each of the journal's streams. */
export class JetStreamServer implements Server {
  private readonly subjects: Subjects;
  private readonly bookmarks = new Recent<Bookmark>();

  constructor(private readonly messages: Messages) {
    this.subjects = new Subjects(messages.stream);
  }

  async tail(stream: string): Promise<Tail | undefined> {
    const message = await this.messages.last(this.subjects.of('commits', stream));
    if (!message) return undefined;
    const { last, closedAtSeq, listedAt } = message.json<CommitMessage>();
    return { seq: last, closedAtSeq, listedAt, position: message.seq };
  }

  async read(stream: string, fromSeq: number, limit: number): Promise<StoredEvent[]> {
    const subject = this.subjects.of('commits', stream);
    const events: StoredEvent[] = [];
    let bookmark = this.bookmarks.take(stream);
    let position = fromSeq === 1 ? 1 : (resumeAt(bookmark, fromSeq) ?? (await this.search(stream, fromSeq)));
    while (events.length < limit) {
      const message = await this.messages.next(subject, position);
      if (!message) break;
      try {
        const commit = message.json<CommitMessage>();
        for (const event of await this.eventsOf(commit)) if (event.seq >= fromSeq) events.push(event);
        bookmark = { first: commit.first, last: commit.last, position: message.seq };
      } catch (cause) {
        if (!(cause instanceof SyntaxError)) throw cause;
        if (events.length > 0) break;
        throw new JournalDamaged('journal_unreadable', stream, fromSeq, { cause });
      }
      position = message.seq + 1;
    }
    if (bookmark) this.bookmarks.keep(stream, bookmark);
    return events.slice(0, limit);
  }

  async write(stream: string, after: Tail | undefined, commit: readonly StoredEvent[], marks: Marks) {
    const events = commit.map(({ seq, body, hash }) => ({ seq, body, hash }));
    const head = { ...marks, first: (after?.seq ?? 0) + 1, last: (after?.seq ?? 0) + events.length };
    // Half of the server's limit leaves room for headers.
    const partBytes = Math.min(PART_BYTES_MAX, Math.floor(this.messages.payloadBytesMax / 2));
    let payload = encode({ ...head, events });
    if (payload.length > Math.min(INLINE_BYTES_MAX, partBytes)) {
      const whole = encode(events);
      const parts: number[] = [];
      for (let at = 0; at < whole.length; at += partBytes) {
        parts.push(await this.messages.publish(this.subjects.of('parts', stream), whole.subarray(at, at + partBytes)));
      }
      payload = encode({ ...head, parts });
    }
    return this.messages.publishAfter(this.subjects.of('commits', stream), after?.position ?? 0, payload);
  }

  erase(stream: string): Promise<void> {
    return this.messages.purge(this.subjects.of('*', stream));
  }

  async lastListing(): Promise<Listing | undefined> {
    const message = await this.messages.last(this.subjects.catalogue);
    return message ? toListing(message) : undefined;
  }

  async *listings(order: 'oldest first' | 'newest first'): AsyncGenerator<Listing> {
    const { messages, subjects } = this;
    let message = await (order === 'oldest first'
      ? messages.next(subjects.catalogue, 1)
      : messages.last(subjects.catalogue));
    while (message) {
      const listing = toListing(message);
      yield listing;
      if (order === 'oldest first') message = await messages.next(subjects.catalogue, message.seq + 1);
      else message = listing.previous > 0 ? await messages.at(listing.previous) : null;
    }
  }

  list(after: Listing | undefined, entry: Entry): Promise<number | 'lost'> {
    // JetStream reads only forwards, so each entry points to the one before.
    const previous = after?.position ?? 0;
    return this.messages.publishAfter(this.subjects.catalogue, previous, encode({ ...entry, previous }));
  }

  forgetListingsBefore(position: number): Promise<void> {
    return this.messages.purge(this.subjects.catalogue, position);
  }

  async namesStartingWith(prefix: string): Promise<string[]> {
    const subjects = await this.messages.subjects(this.subjects.startingWith(prefix));
    return subjects.map((subject) => this.subjects.streamOf(subject));
  }

  close(): Promise<void> {
    return this.messages.close();
  }

  /** Bisects for a position from which the stream's next commit is the one that holds event `seq`. */
  private async search(stream: string, seq: number): Promise<number> {
    const tail = await this.tail(stream);
    if (!tail) return 1;
    if (seq >= tail.seq) return tail.position;
    let [low, high] = [tail.listedAt, tail.position];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      const message = await this.messages.next(this.subjects.of('commits', stream), middle);
      if (message && message.json<CommitMessage>().last < seq) low = message.seq + 1;
      else high = middle;
    }
    return low;
  }

  private async eventsOf(commit: CommitMessage): Promise<StoredEvent[]> {
    if ('events' in commit) return commit.events;
    const parts: Uint8Array[] = [];
    for (const position of commit.parts) {
      const part = await this.messages.at(position);
      if (!part) throw new SyntaxError(`The commit's part in message ${position} is missing.`);
      parts.push(part.data);
    }
    return JSON.parse(Buffer.concat(parts).toString()) as StoredEvent[];
  }
}

function resumeAt(bookmark: Bookmark | undefined, seq: number): number | undefined {
  if (!bookmark || seq < bookmark.first || seq > bookmark.last + 1) return undefined;
  return seq > bookmark.last ? bookmark.position + 1 : bookmark.position;
}

function toListing(message: StoredMsg): EntryMessage & Listing {
  return { ...message.json<EntryMessage>(), position: message.seq };
}

function encode(content: CommitMessage | EntryMessage | StoredEvent[]): Buffer {
  return Buffer.from(JSON.stringify(content));
}
