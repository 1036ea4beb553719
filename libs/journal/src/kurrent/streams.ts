import {
  type EventData,
  KurrentDBClient,
  MaxAppendSizeExceededError,
  NO_STREAM,
  NotLeaderError,
  type ReadStreamOptions,
  type RecordedEvent,
  StreamDeletedError,
  StreamNotFoundError,
  WrongExpectedVersionError,
} from '@kurrent/kurrentdb-client';
import { withDeadline } from '#platform/retry';
import { CommitTooLarge } from '../port/errors.js';
import { type Address, malformed } from './address.js';

/** The client sets no deadline of its own on reads, nor on its first request. */
const REQUEST_MS = 5_000;
const LEADER = { requiresLeader: true };
/**
 * An append carries its deadline as a time of day, which the server compares with its own clock. So it gets one that no
 * difference between clocks reaches, and `REQUEST_MS` bounds the wait here.
 */
const APPEND = { ...LEADER, deadline: 365 * 24 * 60 * 60 * 1000 };
/**
 * The client queues messages once 16 are unsent, and if the connection then breaks, it rejects promises that nobody
 * holds, which ends the process. So few appends go at once, each as one message.
 */
const APPENDS_AT_ONCE = 8;
/** A little under the largest message that the server reads. */
const ONE_MESSAGE = { batchAppendSize: 15 * 1024 * 1024 };

/** The streams of a KurrentDB. Every request goes to the leader, since a follower may be behind. */
export class Streams {
  private client: KurrentDBClient | undefined;
  private readonly lanes: Promise<unknown>[] = [];

  constructor(private readonly address: Address) {}

  /** A stream that is missing or deleted has no events. */
  read(stream: string, options: ReadStreamOptions): Promise<RecordedEvent[]> {
    return this.request(async (client) => {
      const events: RecordedEvent[] = [];
      // The client reads through a native module, which would send the URL's password without decoding it.
      const credentials = this.address.login;
      try {
        for await (const { event } of client.readStream(stream, {
          ...options,
          ...LEADER,
          ...(credentials && { credentials }),
        }))
          if (event) events.push(event);
        return events;
      } catch (error) {
        if (error instanceof StreamNotFoundError || error instanceof StreamDeletedError) return [];
        throw error;
      }
    });
  }

  /** `after` is the revision of the stream's last event, if it has one. Resolves to the new last. */
  async append(stream: string, after: number | undefined, events: EventData[]): Promise<number | 'lost'> {
    const streamState = after === undefined ? NO_STREAM : BigInt(after);
    return this.inTurn(async (client) => {
      try {
        await client.appendToStream(stream, events, { streamState, ...APPEND, ...ONE_MESSAGE });
        return (after ?? -1) + events.length;
      } catch (error) {
        if (error instanceof WrongExpectedVersionError || error instanceof StreamDeletedError) return 'lost';
        if (!(error instanceof MaxAppendSizeExceededError)) throw error;
        throw new CommitTooLarge(
          `KurrentDB refused a commit of ${events.length} events to ${stream}, because it takes at most ` +
            `${error.maxAppendSize} bytes at once. Raise the server's MaxAppendSize setting.`,
        );
      }
    });
  }

  /** A hard delete, because a soft-deleted stream can be written again, and would not start from revision 0. */
  async tombstone(stream: string): Promise<void> {
    await this.request((client) =>
      client.tombstoneStream(stream, LEADER).catch((error: unknown) => {
        if (!(error instanceof StreamDeletedError)) throw error;
      }),
    );
  }

  async truncate(stream: string, truncateBefore: number): Promise<void> {
    await this.inTurn((client) => client.setStreamMetadata(stream, { truncateBefore }, APPEND));
  }

  async close(): Promise<void> {
    await this.client?.dispose();
  }

  /** Keeps at most APPENDS_AT_ONCE requests under way. */
  private inTurn<T>(send: (client: KurrentDBClient) => Promise<T>): Promise<T> {
    const before = this.lanes.length < APPENDS_AT_ONCE ? undefined : this.lanes.shift();
    const sent = Promise.resolve(before).then(() => this.request(send));
    this.lanes.push(sent.catch(() => undefined));
    return sent;
  }

  private async request<T>(send: (client: KurrentDBClient) => Promise<T>): Promise<T> {
    const client = (this.client ??= this.connect());
    try {
      return await withDeadline(send(client), REQUEST_MS);
    } catch (error) {
      // The client follows a redirect to the leader by itself, but may stay with a connection that has gone silent.
      if (this.client === client && !(error instanceof NotLeaderError || error instanceof CommitTooLarge)) {
        this.client = undefined;
        void client.dispose();
      }
      throw error;
    }
  }

  private connect(): KurrentDBClient {
    try {
      return KurrentDBClient.connectionString(this.address.connectionString);
    } catch {
      // The client's error is dropped, because it quotes the password.
      throw malformed('has a value that the client refuses. Check the options, and that the files they name exist');
    }
  }
}
