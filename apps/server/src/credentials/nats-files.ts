import { DEFAULT_PREFIX, inboxPrefix } from '#contracts/subjects';
import { DEFAULT_STREAM } from '#journal/jetstream/address';
import { natsPermissions } from '../nats/nats-users.js';
import { hostOf, type Installation, isLoopback, nodeName, runnerUser } from './installation.js';

const ROUTE_PORT = 6222;
const REPLICAS_MAX = 3;
const HEADING = '# Written by `belay credentials`, which writes it again when something is added.';

/** The account of the services, with a user for each role and for each runner. */
export function usersFile({ runners, passwords }: Installation): string {
  const roles = Object.entries(natsPermissions(DEFAULT_PREFIX, { stream: DEFAULT_STREAM }));
  const ofRunners = runners.map(
    (runnerId) => [runnerUser(runnerId), natsPermissions(DEFAULT_PREFIX, { runnerId }).runner] as const,
  );
  const users = [...roles.filter(([role]) => role !== 'runner'), ...ofRunners].map(([user, permissions]) => {
    return { user, password: passwords[user], permissions };
  });
  return `${HEADING}\nusers: ${JSON.stringify(users, null, 2)}\n`;
}

/** The variables of the shipped NATS files that differ from node to node. NATS parses a value, hence the inner quotes. */
export function nodeVariables({ nodes }: Installation, index: number): string {
  const routes = nodes.map((node) => `tls://${hostOf(node)}:${ROUTE_PORT}`);
  const [host = '', port = ''] = (nodes[index] ?? '').split(/:(?=\d+$)/);
  const listen = isLoopback(`${host}:${port}`) ? host.replace('localhost', '127.0.0.1') : '0.0.0.0';
  return [
    HEADING,
    `NATS_NAME=${nodeName(index)}`,
    `NATS_LISTEN='"${listen}:${port}"'`,
    `NATS_ROUTE_LISTEN='"${listen}:${ROUTE_PORT}"'`,
    `NATS_ROUTES='${JSON.stringify(routes)}'`,
    '',
  ].join('\n');
}

export function urlOf({ nodes, passwords }: Installation, user: string, caFile: string): string {
  const ca = encodeURIComponent(caFile).replaceAll('%2F', '/');
  const replicas = Math.min(nodes.length, REPLICAS_MAX);
  // A service works out its own reply inbox. The admin's commands take theirs from the URL.
  const inbox = user === 'admin' ? `&inbox=${inboxPrefix(DEFAULT_PREFIX, user)}` : '';
  return `tls://${user}:${passwords[user] ?? ''}@${nodes.join(',')}?replicas=${replicas}&ca=${ca}${inbox}\n`;
}
