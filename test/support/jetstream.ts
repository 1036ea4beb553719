import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type NatsServer, startNatsServer } from './nats-server.js';
import { formWholeCluster } from './whole-cluster.js';

export interface JetStreamNode {
  readonly name: string;
  /** The address of its HTTP monitoring port. */
  readonly monitor: string;
  kill(): Promise<void>;
  /** Comes back on the same ports, with the same files. */
  restart(): Promise<void>;
}

export interface JetStream {
  readonly url: string;
  readonly nodes: readonly JetStreamNode[];
  stop(): Promise<void>;
}

/** Starts one real server with JetStream, or a cluster. */
export async function startJetStream({ size = 1, syncAlways = false, config = '' } = {}): Promise<JetStream> {
  const folder = mkdtempSync(join(tmpdir(), 'belay-jetstream-'));
  const ports = await freePorts(3 * size);
  const [clientPorts, monitorPorts, routePorts] = [ports.splice(0, size), ports.splice(0, size), ports];
  const routes = routePorts.map((port) => `"nats://127.0.0.1:${port}"`).join(', ');
  const servers: NatsServer[] = [];
  const nodes = clientPorts.map((port, index) => {
    const name = `node${index + 1}`;
    const file = join(folder, `${name}.conf`);
    const lines = [
      `server_name: ${name}`,
      `http: "127.0.0.1:${monitorPorts[index]}"`,
      `jetstream { store_dir: "${join(folder, name)}"${syncAlways ? ', sync_interval: always' : ''} }`,
      size > 1 ? `cluster { name: test, listen: "127.0.0.1:${routePorts[index]}", routes: [${routes}] }` : '',
      config,
    ];
    writeFileSync(file, lines.join('\n'));
    return {
      name,
      monitor: `http://127.0.0.1:${monitorPorts[index]}`,
      kill: async () => servers[index]?.stop('SIGKILL'),
      restart: async () => void (servers[index] = await startNatsServer({ port, args: ['-c', file] })),
    };
  });
  const stop = async () => {
    await Promise.all(nodes.map((node) => node.kill()));
    rmSync(folder, { recursive: true, force: true });
  };
  try {
    for (const node of nodes) await node.restart();
    if (size > 1)
      await formWholeCluster(nodes.map((node) => ({ ...node, restart: () => node.kill().then(node.restart) })));
  } catch (error) {
    await stop();
    throw error;
  }
  return { url: `nats://${clientPorts.map((port) => `127.0.0.1:${port}`).join(',')}`, nodes, stop };
}

/** The nodes of a cluster must know each other's ports before any starts. */
export async function freePorts(count: number): Promise<number[]> {
  const listeners = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(listeners.map((listener) => once(listener, 'listening')));
  const ports = listeners.map((listener) => (listener.address() as AddressInfo).port);
  await Promise.all(listeners.map((listener) => once(listener.close(), 'close')));
  return ports;
}
