import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const CACHED = fileURLToPath(new URL('../../.cache/nats-server', import.meta.url));

export interface NatsServer {
  readonly url: string;
  readonly port: number;
  readonly pid: number;
  /** Resolves once it has exited. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

export function natsServerPath(): string {
  if (process.env.NATS_SERVER) return process.env.NATS_SERVER;
  if (existsSync(CACHED)) return CACHED;
  throw new Error('There is no nats-server. Run "npm test", which fetches one, or name one in NATS_SERVER.');
}

/** Starts a real server on a free loopback port, or on `port` to stand in for one that was stopped. */
export function startNatsServer({ port = -1, args = [] as readonly string[] } = {}): Promise<NatsServer> {
  const server = spawn(natsServerPath(), ['-a', '127.0.0.1', '-p', `${port}`, ...args], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const closed = new Promise<void>((resolve) => server.on('close', () => resolve()));
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
    server.kill(signal);
    return closed;
  };

  return new Promise((resolve, reject) => {
    let log = '';
    server.on('error', reject);
    void closed.then(() => reject(new Error(`nats-server ended before it was ready:\n${log}`)));
    server.stderr.on('data', (bytes) => {
      log += bytes;
      const found = /client connections on 127\.0\.0\.1:(\d+)[^]*Server is ready/.exec(log)?.[1];
      if (found && server.pid)
        resolve({ url: `nats://127.0.0.1:${found}`, port: Number(found), pid: server.pid, stop });
    });
  });
}
