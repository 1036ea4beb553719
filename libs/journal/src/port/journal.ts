/** An event as it is stored. The journal never looks inside the body. */
export interface StoredEvent {
  /** Gapless, from 1. */
  readonly seq: number;
  /** JSON text, kept byte for byte because the hash covers it. */
  readonly body: string;
  readonly hash: string;
}

export interface Commit {
  /** At least one, numbered consecutively after the stream's last event. */
  readonly events: readonly StoredEvent[];
  /** Marks the stream as closed, so that start-up need not read it. A closed stream still takes appends. */
  readonly closes?: boolean;
}

export interface StreamHead {
  readonly stream: string;
  readonly seq: number;
  /** The event that closed the stream, or null while it is open. */
  readonly closedAtSeq: number | null;
}

export type Removal = 'removed' | 'open' | 'unknown';

export interface JournalReader {
  /** Up to `limit` events from `fromSeq` on, in order. An unknown stream has none. */
  read(stream: string, fromSeq: number, limit: number): Promise<readonly StoredEvent[]>;
  /** The streams that are not closed, oldest first. Its cost does not grow with closed ones. */
  openStreams(): Promise<readonly StreamHead[]>;
  /** The closed streams, oldest first, a few at a time. Streams may be removed while it is read. */
  closedStreams(): AsyncIterable<StreamHead>;
  /** The newest streams whose names start with `prefix`, newest first. */
  findStreams(prefix: string, limit: number): Promise<readonly StreamHead[]>;
  close(): Promise<void>;
}

export interface Journal extends JournalReader {
  /**
   * Stores all of a commit or none, and only if its first event follows the stream's last.
   * Resolves to 'appended' only once it is on disk. After a rejection it may have been stored or not.
   */
  append(stream: string, commit: Commit): Promise<'appended' | 'conflict'>;
  /** Deletes a closed stream whole, and leaves an open one as it is. After a rejection it is safe to call again. */
  remove(stream: string): Promise<Removal>;
  /** Throws if the store's files are no longer those that were opened. A store on a server has none. */
  checkFiles?(): void;
}

export interface JournalReport {
  readonly store: 'sqlite' | 'jetstream' | 'kurrentdb';
  /** A sentence or two for a person. It holds no password. */
  readonly detail: string;
  readonly syncsBeforeAck: boolean | 'unknown';
  /** The cluster's nodes whose copy of the journal is out of date. */
  readonly nodesBehind?: readonly string[];
}
