import type { ClusterInfo } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import { serviceLog } from '#platform/log';
import { logFailure } from '#platform/retry';
import type { JournalReport } from '../port/journal.js';
import { NODE_SETTINGS_SUBJECT } from './subjects.js';

const MONITOR_MS = 2_000;
const log = serviceLog('journal');

/** The parts used here of a NATS node's report on itself. */
interface Varz {
  readonly server_id?: string;
  readonly cluster?: { readonly name?: string };
  readonly server_name?: string;
  readonly jetstream?: { readonly config?: { readonly sync_always?: boolean; readonly sync_interval?: number } };
}

/** Whether the nodes that hold a stream sync before they acknowledge. NATS does not tell an ordinary user by default. */
export async function syncingOf(
  connection: NatsConnection,
  placement: ClusterInfo | undefined,
  monitors: readonly string[],
): Promise<Omit<JournalReport, 'store'>> {
  const server = connection.info;
  const nodes = server?.cluster
    ? [placement?.leader ?? '', ...(placement?.replicas ?? []).map(({ name }) => name)]
    : [server?.server_name ?? ''];
  const all = monitors.length > 0 ? await Promise.all(monitors.map(ask)) : await askOverNats(connection, nodes);
  // A node of another installation may have the same name, so the cluster or the server's id must match too.
  const answers = all.filter((varz) =>
    server?.cluster ? varz?.cluster?.name === placement?.name : varz?.server_id === server?.server_id,
  );
  const configOf = (node: string) => answers.find((varz) => varz?.server_name === node)?.jetstream?.config;
  const lazy = nodes.filter((node) => configOf(node)?.sync_interval !== undefined && !configOf(node)?.sync_always);
  if (lazy.length > 0) {
    return {
      syncsBeforeAck: false,
      detail: `A power failure can lose acknowledged events. Set "sync_interval: always" under "jetstream" on ${lazy.join(', ')}.`,
    };
  }
  if (nodes.every((node) => configOf(node)?.sync_always)) {
    return { syncsBeforeAck: true, detail: 'Every node that holds it syncs before it acknowledges.' };
  }
  return {
    syncsBeforeAck: 'unknown',
    detail:
      'Belay could not learn whether every node syncs to disk before it acknowledges, which NATS does not do by ' +
      'default. If all nodes are up, add monitor=http://HOST:8222 to the URL for each of them.',
  };
}

async function ask(monitor: string): Promise<Varz | undefined> {
  try {
    const response = await fetch(new URL('/varz', monitor), { signal: AbortSignal.timeout(MONITOR_MS) });
    return (await response.json()) as Varz;
  } catch (error) {
    logFailure(log, "Asking a NATS node's monitoring port for its settings")(error);
    return undefined;
  }
}

async function askOverNats(connection: NatsConnection, nodes: readonly string[]): Promise<Varz[]> {
  const answers: Varz[] = [];
  try {
    for await (const reply of await connection.requestMany(NODE_SETTINGS_SUBJECT, '', { maxWait: MONITOR_MS })) {
      answers.push(reply.json<{ data?: Varz }>().data ?? {});
      if (nodes.every((node) => answers.some(({ server_name }) => server_name === node))) break;
    }
  } catch (error) {
    // A server that does not use Belay's config files has no such subject, or forbids it.
    logFailure(log, 'Asking the NATS nodes for their settings')(error);
  }
  return answers;
}
