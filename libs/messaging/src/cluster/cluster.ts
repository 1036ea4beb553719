import { setTimeout as sleep } from 'node:timers/promises';
import { jetstream, JetStreamApiCodes, JetStreamApiError } from '@nats-io/jetstream';
import { type KV, type KvEntry, Kvm } from '@nats-io/kv';
import { connect, type NatsConnection } from '@nats-io/transport-node';
import { parseAddress } from '#journal/jetstream/address';
import { type Bucket, bucketName } from '#contracts/subjects';
import { describeError } from '#platform/errors';
import type { Log } from '#platform/log';
import { retry } from '#platform/retry';
import { connectionOptions } from '../transport/nats-options.js';
import type { NatsAddress } from '../transport/transport.js';

const REQUEST_MS = 1500;
const RETRY_MS = 1000;

/** What replicas of a service share, in NATS's key-value store. */
export class Cluster {
  private constructor(
    private readonly connection: NatsConnection,
    private readonly nats: NatsAddress,
    private readonly log: Log,
  ) {}

  /** Undefined if the NATS server has no JetStream, which the key-value store needs. */
  static async join(nats: NatsAddress, service: string, log: Log): Promise<Cluster | undefined> {
    const connection = await connect(connectionOptions(nats, service));
    if (connection.info?.jetstream) return new Cluster(connection, nats, log);
    await connection.close();
    return undefined;
  }

  /** Opens or creates a bucket, and waits for as long as NATS cannot serve it. Keys expire `ttlMs` after their last write. */
  async bucket(bucket: Bucket, ttlMs = 0): Promise<KV> {
    const name = bucketName(this.nats.prefix, bucket);
    const buckets = new Kvm(jetstream(this.connection, { timeout: REQUEST_MS, checkAPI: false }));
    // A direct read may be answered by a node that is behind.
    const options = {
      history: 1,
      ttl: ttlMs,
      replicas: parseAddress(this.nats.url).replicas ?? 1,
      allow_direct: false,
    };
    const create = (tries: number) =>
      buckets.create(name, options).catch((error: unknown) => {
        if (tries % 10 === 3) this.log.warn(`Waiting for NATS to serve the bucket ${name}: ${describeError(error)}`);
        throw error;
      });
    return retry(create, { what: `opening the bucket ${name}`, forMs: Infinity, everyMs: RETRY_MS });
  }

  /** True if a message arrives on the subject within that time. */
  async seesMessageOn(subject: string, withinMs: number): Promise<boolean> {
    const subscription = this.connection.subscribe(subject, { max: 1, callback: () => undefined });
    await this.connection.flush();
    await Promise.race([subscription.closed, sleep(withinMs)]);
    subscription.unsubscribe();
    return subscription.getReceived() > 0;
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}

export function valueOf(entry: KvEntry | null): string | undefined {
  return entry?.operation === 'PUT' ? entry.string() : undefined;
}

/** Writes a key only if it is still as it was read. Resolves to its new revision, or to undefined if it had changed. */
export async function replace(kv: KV, key: string, value: string, revision: number): Promise<number | undefined> {
  return kv.put(key, value, { previousSeq: revision }).catch(unlessChanged);
}

/** A rejection handler that gives undefined if the key had another revision, and rethrows any other error. */
export function unlessChanged(error: unknown): undefined {
  const codes: number[] = [JetStreamApiCodes.StreamWrongLastSequence, JetStreamApiCodes.StreamWrongLastSequenceUnknown];
  if (error instanceof JetStreamApiError && codes.includes(error.code)) return undefined;
  throw error;
}
