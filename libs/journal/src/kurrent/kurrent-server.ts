import { BACKWARDS, binaryEvent, END, FORWARDS, jsonEvent, type RecordedEvent, START } from '@kurrent/kurrentdb-client';
import { JournalRefused } from '../port/errors.js';
import type { StoredEvent } from '../port/journal.js';
import type { Entry, Listing, Marks, Server, Tail } from '../remote/server.js';
import type { Streams } from './streams.js';

const EVENT_TYPE = 'belay-event';
/** The number at its end is the version of the journal's format. */
const ENTRY_TYPE = 'belay-catalogue-1';
const PAGE_LISTINGS = 100;

type Metadata = Marks & { hash: string };

/** Each of the journal's streams is a KurrentDB stream, in which event 1 has revision 0. */
export class KurrentServer implements Server {
  private readonly catalogue: string;

  constructor(
    private readonly streams: Streams,
    private readonly name: string,
  ) {
    this.catalogue = `${name}.catalogue`;
  }

  async tail(stream: string): Promise<Tail | undefined> {
    const last = await this.last(`${this.name}-${stream}`);
    if (!last) return undefined;
    const { closedAtSeq = null, listedAt = -1 } = metadataOf(last);
    return { seq: Number(last.revision) + 1, position: Number(last.revision), closedAtSeq, listedAt };
  }

  async read(stream: string, fromSeq: number, limit: number): Promise<StoredEvent[]> {
    const range = { fromRevision: BigInt(fromSeq - 1), maxCount: limit };
    return (await this.streams.read(`${this.name}-${stream}`, range)).map((event) => ({
      seq: Number(event.revision) + 1,
      body: event.isJson ? JSON.stringify(event.data) : Buffer.from(event.data).toString(),
      // An event that another program added has no hash, and so breaks the chain.
      hash: metadataOf(event).hash ?? '',
    }));
  }

  write(stream: string, after: Tail | undefined, events: readonly StoredEvent[], marks: Marks) {
    // Binary, because the client would serialise JSON again and change the hashed bytes. Event ids stay random, because
    // the server reports success for ids that it has seen, which would hide a conflict.
    const proposed = events.map(({ body, hash }) =>
      binaryEvent({ type: EVENT_TYPE, data: Buffer.from(body), metadata: { ...marks, hash } }),
    );
    return this.streams.append(`${this.name}-${stream}`, after?.position, proposed);
  }

  erase(stream: string): Promise<void> {
    return this.streams.tombstone(`${this.name}-${stream}`);
  }

  async lastListing(): Promise<Listing | undefined> {
    const last = await this.last(this.catalogue);
    return last && toListing(last);
  }

  async *listings(order: 'oldest first' | 'newest first'): AsyncGenerator<Listing> {
    const [direction, step] = order === 'oldest first' ? ([FORWARDS, 1n] as const) : ([BACKWARDS, -1n] as const);
    let fromRevision: bigint | typeof START | typeof END = direction === FORWARDS ? START : END;
    for (;;) {
      const page = await this.streams.read(this.catalogue, { direction, fromRevision, maxCount: PAGE_LISTINGS });
      yield* page.map(toListing);
      const last: RecordedEvent | undefined = page.at(-1);
      if (!last || last.revision + step < 0n) return;
      fromRevision = last.revision + step;
    }
  }

  list(after: Listing | undefined, { stream, open }: Entry): Promise<number | 'lost'> {
    return this.streams.append(this.catalogue, after?.position, [
      jsonEvent({ type: ENTRY_TYPE, data: { stream, open } }),
    ]);
  }

  forgetListingsBefore(position: number): Promise<void> {
    return this.streams.truncate(this.catalogue, position);
  }

  /** KurrentDB cannot list streams without its projections, which lag, so this reads the whole catalogue. */
  async namesStartingWith(prefix: string): Promise<string[]> {
    const names = new Set<string>();
    for await (const { stream } of this.listings('oldest first')) if (stream?.startsWith(prefix)) names.add(stream);
    return [...names];
  }

  close(): Promise<void> {
    return this.streams.close();
  }

  private async last(stream: string): Promise<RecordedEvent | undefined> {
    return (await this.streams.read(stream, { direction: BACKWARDS, fromRevision: END, maxCount: 1 }))[0];
  }
}

function metadataOf({ metadata }: RecordedEvent): Partial<Metadata> {
  return (metadata ?? {}) as Partial<Metadata>;
}

function toListing({ type, data, revision, streamId }: RecordedEvent): Listing {
  if (type === ENTRY_TYPE) return { ...(data as unknown as Entry), position: Number(revision) };
  if (/^belay-catalogue-\d+$/.test(type)) {
    throw new JournalRefused('journal_too_new', `The stream ${streamId} is in a newer journal format. Upgrade Belay.`);
  }
  throw new JournalRefused(
    'not_a_journal',
    `The stream ${streamId} is not part of a Belay journal, so it was left as it is. Name another with ?stream=NAME.`,
  );
}
