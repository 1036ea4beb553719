import { JetStreamApiError, type JetStreamManager, jetstreamManager, type StreamInfo } from '@nats-io/jetstream';
import { connect, type NatsConnection, TimeoutError } from '@nats-io/transport-node';
import { serviceLog } from '#platform/log';
import { retry } from '#platform/retry';
import { JournalRefused } from '../port/errors.js';
import type { Journal, JournalReader, JournalReport } from '../port/journal.js';
import { RemoteJournal } from '../remote/remote-journal.js';
import { type Address, parseAddress } from './address.js';
import { JetStreamServer } from './jetstream-server.js';
import { reachOptions } from './reach.js';
import { Messages } from './messages.js';
import { JOURNAL_METADATA, requireDurable, requireJournal, requireSafeVersion } from './requirements.js';
import { Subjects } from './subjects.js';
import { syncingOf } from './syncing.js';

/** Short, so that a request to a leader that has died fails in time for its caller to try the next leader. */
const REQUEST_MS = 2_500;
const RECONNECT_MS = 250;
/** A cluster that has just started can take half a minute to elect leaders and find room for replicas. */
const SETTLING_MS = 45_000;
const [NO_PEERS, UNAVAILABLE, NAME_IN_USE, NOT_FOUND] = [10005, 10008, 10058, 10059];

interface Client {
  readonly address: Address;
  readonly connection: NatsConnection;
  readonly manager: JetStreamManager;
}

export function open(url: string): Promise<Journal> {
  return connected(url, async (client) => {
    const { config } = await retryWhileClusterSettles(async () => (await find(client)) ?? create(client));
    requireJournal(config);
    requireDurable(config, client.address.replicas);
    return journalOn(client, 'write');
  });
}

export function openReader(url: string): Promise<JournalReader> {
  return connected(url, async (client) => {
    const info = await retryWhileClusterSettles(() => find(client));
    if (!info) {
      const where = `the stream ${client.address.stream} at ${client.address.servers.join(', ')}`;
      throw new JournalRefused('journal_missing', `There is no journal in ${where}. Check the URL, or start a run.`);
    }
    requireJournal(info.config);
    return journalOn(client, 'read');
  });
}

export function inspect(url: string): Promise<JournalReport> {
  return connected(url, async (client) => {
    const { address, connection } = client;
    const info = await find(client);
    if (info) {
      requireJournal(info.config);
      requireDurable(info.config, address.replicas);
    }
    const server = `NATS ${connection.info?.version} at ${connection.getServer()}`;
    const { syncsBeforeAck, detail } = await syncingOf(connection, info?.cluster, address.monitors);
    await connection.close();
    const stream = info ? `with replicas=${info.config.num_replicas}` : 'is not created yet';
    const nodesBehind = (info?.cluster?.replicas ?? [])
      .filter(({ current, offline }) => offline || !current)
      .map(({ name }) => name);
    return {
      store: 'jetstream',
      syncsBeforeAck,
      ...(nodesBehind.length > 0 && { nodesBehind }),
      detail: `${server}, stream ${address.stream} ${stream}. ${detail}`,
    };
  });
}

function journalOn({ address, connection, manager }: Client, access: 'read' | 'write'): Journal {
  return new RemoteJournal(new JetStreamServer(new Messages(connection, manager, address.stream)), access);
}

async function connected<T>(url: string, use: (client: Client) => Promise<T>): Promise<T> {
  const address = parseAddress(url);
  let connection: NatsConnection | undefined;
  try {
    connection = await connect({
      name: 'belay-journal',
      ...reachOptions(address),
      timeout: 2 * REQUEST_MS,
      maxReconnectAttempts: -1,
      ignoreAuthErrorAbort: true,
      reconnectTimeWait: RECONNECT_MS,
      // Only a ping notices a node that lost power, since its sockets are never closed.
      pingInterval: REQUEST_MS,
      noAsyncTraces: true,
    });
    requireSafeVersion(connection);
    const manager = await jetstreamManager(connection, { checkAPI: false, timeout: REQUEST_MS });
    return await use({ address, connection, manager });
  } catch (cause) {
    await connection?.close();
    if (cause instanceof JournalRefused) throw cause;
    const fix = connection
      ? 'It needs JetStream turned on, as many running nodes as replicas, and a user who may use the stream.'
      : "Check that the server runs, and the URL's address, credentials and files.";
    const what = `The journal on NATS at ${address.servers.join(', ')} cannot be opened`;
    throw new JournalRefused('journal_unusable', `${what}: ${(cause as Error).message}. ${fix}`, { cause });
  }
}

function find({ address, manager }: Client): Promise<StreamInfo | undefined> {
  return manager.streams.info(address.stream).catch((error: unknown) => {
    if (error instanceof JetStreamApiError && error.code === NOT_FOUND) return undefined;
    throw error;
  });
}

function create({ address, manager }: Client): Promise<StreamInfo> {
  return manager.streams.add({
    name: address.stream,
    subjects: [new Subjects(address.stream).all],
    num_replicas: address.replicas ?? 1,
    storage: 'file',
    // A full stream must refuse new events. The default would drop old ones.
    discard: 'new',
    deny_delete: true,
    metadata: JOURNAL_METADATA,
  });
}

function retryWhileClusterSettles<T>(request: () => Promise<T>): Promise<T> {
  return retry(request, {
    what: "reaching the journal's stream",
    forMs: SETTLING_MS,
    everyMs: RECONNECT_MS,
    finishLastTry: true,
    retryIf: (error) =>
      error instanceof TimeoutError ||
      (error instanceof JetStreamApiError && [NO_PEERS, UNAVAILABLE, NAME_IN_USE].includes(error.code)),
    log: serviceLog('journal'),
  });
}
