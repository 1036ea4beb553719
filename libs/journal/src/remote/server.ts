import type { StoredEvent } from '../journal.js';

/** What each commit repeats about its stream, so that the last commit alone describes it. */
export interface Marks {
  readonly closedAtSeq: number | null;
  /** The position of the stream's entry in the catalogue. */
  readonly listedAt: number;
}

export interface Tail extends Marks {
  readonly seq: number;
  /** The server's own number for the last commit, which the next write must name. */
  readonly position: number;
}

export interface Entry {
  /** The stream that is about to begin, or null if the entry only shortens `open`. */
  readonly stream: string | null;
  /** Every open stream, and perhaps some that have since closed or have not begun. */
  readonly open: readonly string[];
}

export interface Listing extends Entry {
  readonly position: number;
}

/** What a journal needs of a server. Both writes resolve to their position, or to 'lost' if `after` is not the end. */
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
