import { z } from 'zod';
import { Failure } from '#platform/failure';
import { systemEntropy } from '#platform/system';

const SERVICE_USERS = ['supervisor', 'projector', 'gateway', 'admin', 'dashboard'] as const;

export const installationRecord = z.strictObject({
  /** `host:port` of each NATS node. Its index gives a node its name. */
  nodes: z.array(z.string()),
  runners: z.array(z.string()),
  gatewayHosts: z.array(z.string()),
  /** By NATS user. */
  passwords: z.record(z.string(), z.string()),
});

/** Everything that `belay credentials` has been asked for so far. */
export type Installation = z.infer<typeof installationRecord>;
export type Additions = Omit<Installation, 'passwords'>;

export const NO_INSTALLATION: Installation = { nodes: [], runners: [], gatewayHosts: [], passwords: {} };

export const runnerUser = (runnerId: string) => `runner-${runnerId}`;
export const nodeName = (index: number) => `nats-${index + 1}`;
export const hostOf = (node: string) => node.replace(/:\d+$/, '');
export const isLoopback = (node: string) => /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostOf(node));

/** Only adds: existing nodes keep their order, and existing users their passwords. */
export function extend(known: Installation, added: Additions): Installation {
  const both = (key: keyof Additions) => [...new Set([...known[key], ...added[key]])];
  const [nodes, runners] = [both('nodes'), both('runners')];
  if (nodes.length === 0) throw new Failure('usage', 'Name the NATS server, as in --node localhost.');
  if (nodes.length === 2) {
    throw new Failure(
      'usage',
      `That makes two NATS nodes (${nodes.join(', ')}), and a cluster of two stops when either node does. Have one, or three or more.`,
    );
  }
  const [local] = nodes.filter(isLoopback);
  if (local !== undefined && !nodes.every(isLoopback)) {
    throw new Failure(
      'usage',
      `Other machines cannot reach the node at ${local}. Make new credentials in a new folder, and name the old key with --seal-key.`,
    );
  }
  const users = [...SERVICE_USERS, ...runners.map(runnerUser)];
  const passwords = Object.fromEntries(users.map((user) => [user, known.passwords[user] ?? systemEntropy.token(40)]));
  return { nodes, runners, gatewayHosts: both('gatewayHosts'), passwords };
}
