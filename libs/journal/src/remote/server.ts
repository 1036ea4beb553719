import type { StoredEvent } from '../port/journal.js';

/** Stored with every commit, so that a stream's state can be read from its last commit alone. */
export interface Marks {
  readonly closedAtSeq: number | null;
  /** The position of the stream's entry in the catalogue. */
  readonly listedAt: number;
}

/** The state of a stream after its last commit. */
export interface Tail extends Marks {
  readonly seq: number;
  /** The server's own number for the last commit, which the next write must name. */
  readonly position: number;
}

/** An entry in the catalogue, which is the log of the streams that exist. */
export interface Entry {
  /** The stream that is about to begin, or null if the entry only shortens `open`. */
  readonly stream: string | null;
  /** Every open stream, and perhaps some that have since closed or have not begun. */
  readonly open: readonly string[];
}

export interface Listing extends Entry {
  readonly position: number;
}

/**
 * What `RemoteJournal` needs of JetStream or KurrentDB. `write` and `list` resolve to the position that they wrote,
 * or to 'lost' if another writer has appended since `after`.
 */
export interface Server {
  tail(stream: string): Promise<Tail | undefined>;
  read(stream: string, fromSeq: number, limit: number): Promise<StoredEvent[]>;
  write(
    stream: string,
    after: Tail | undefined,
    events: readonly StoredEvent[],
    marks: Marks,
  ): Promise<number | 'lost'>;
  erase(stream: string): Promise<void>;

  lastListing(): Promise<Listing | undefined>;
  listings(order: 'oldest first' | 'newest first'): AsyncIterable<Listing>;
  list(after: Listing | undefined, entry: Entry): Promise<number | 'lost'>;
  forgetListingsBefore(position: number): Promise<void>;
  /** Every stream with that prefix, in any order. It may name some that do not exist. */
  namesStartingWith(prefix: string): Promise<readonly string[]>;

  close(): Promise<void>;
}
