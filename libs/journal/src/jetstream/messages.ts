import { JetStreamApiError, type JetStreamManager, type MsgRequest, type StoredMsg } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import { requireSafeVersion } from './requirements.js';

/** JetStream's error codes for a failed conditional write. 10164 means that another write is still under way. */
const WRONG_LAST_SEQUENCE = [10071, 10164];

/** The messages of one JetStream stream. Every read goes to the stream's leader, since a replica may be behind. */
export class Messages {
  constructor(
    private readonly connection: NatsConnection,
    private readonly manager: JetStreamManager,
    readonly stream: string,
  ) {}

  get payloadBytesMax(): number {
    return this.connection.info?.max_payload ?? Infinity;
  }

  at(position: number): Promise<StoredMsg | null> {
    return this.manager.streams.getMessage(this.stream, { seq: position });
  }

  last(subject: string): Promise<StoredMsg | null> {
    return this.manager.streams.getMessage(this.stream, { last_by_subj: subject });
  }

  /** The subject's first message at or after a position. */
  next(subject: string, position: number): Promise<StoredMsg | null> {
    // The server takes this request, though the client's type allows it for direct reads only.
    const request = { seq: position, next_by_subj: subject } as MsgRequest;
    return this.manager.streams.getMessage(this.stream, request);
  }

  async subjects(filter: string): Promise<string[]> {
    const { state, cluster } = await this.manager.streams.info(this.stream, { subjects_filter: filter });
    // Without a leader, any replica answers this request.
    if (cluster && !cluster.leader) throw new Error(`The stream ${this.stream} has no leader.`);
    return Object.keys(state.subjects ?? {});
  }

  async publish(subject: string, payload: Uint8Array, lastSubjectSequence?: number): Promise<number> {
    // Checked at each write, because the client may have reconnected to an older server.
    requireSafeVersion(this.connection);
    const expect = { streamName: this.stream, lastSubjectSequence };
    return (await this.manager.jetstream().publish(subject, payload, { expect })).seq;
  }

  /** `after` is the position of the subject's last message, or 0 if it has none. */
  publishAfter(subject: string, after: number, payload: Uint8Array): Promise<number | 'lost'> {
    return this.publish(subject, payload, after).catch((error: unknown) => {
      if (error instanceof JetStreamApiError && WRONG_LAST_SEQUENCE.includes(error.code)) return 'lost';
      throw error;
    });
  }

  async purge(filter: string, before?: number): Promise<void> {
    await this.manager.streams.purge(this.stream, before === undefined ? { filter } : { filter, seq: before });
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}
