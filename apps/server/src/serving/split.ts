import { type ChildProcess, spawn } from 'node:child_process';
import { localUrl } from '#config/gateway-settings';
import { MAIN_RUNNER } from '#domain/ids';
import { SERVICE_NAMES, type ServiceName } from '#contracts/service-names';
import { BELAY_MAIN } from '#platform/belay-program';
import { Failure } from '#platform/failure';
import { checkNats, checkNoOtherRunner } from '../nats/check-nats.js';
import { privateNats } from '../nats/private-nats.js';
import { RestartingProcess } from '../process/restarting-process.js';
import type { ServerOptions } from '../services/server-options.js';
import type { Server } from './server.js';

const READY_WITHIN_MS = 60_000;

export interface SplitOptions {
  /** The URL of a NATS server. Without one, a private server is started. */
  readonly nats?: string;
  readonly prefix: string;
  readonly port: number;
  readonly onRestart: (name: ServiceName | 'nats', pid: number | undefined, cause: string) => void;
}

/** Each service as its own process over NATS, started again when it dies. The caller holds the slot's lock. */
export async function startSplit(
  { data, ...options }: ServerOptions,
  { nats, prefix, port, onRestart }: SplitOptions,
): Promise<Server> {
  const broker =
    nats === undefined ? await privateNats(data, prefix, (pid, cause) => onRestart('nats', pid, cause)) : undefined;
  if (nats !== undefined) {
    await checkNats({ url: nats, prefix });
    await checkNoOtherRunner({ url: nats, prefix }, MAIN_RUNNER);
  }

  const serviceProcess = (name: ServiceName) => {
    const flags = ['--data', data.path, '--prefix', prefix, ...(name === 'gateway' ? ['--port', `${port}`] : [])];
    return new RestartingProcess({
      spawn: () => spawnService([name, ...flags], broker?.urlFor(name) ?? nats),
      // A child first asks for its options. It gets those read at the start, so a later edit cannot break its restart.
      watchForReady: (child, ready) =>
        child.on('message', (message) => (message === 'ready' ? ready() : child.send(options, () => undefined))),
      startFailure: (cause) =>
        new Failure('service_failed', `The ${name} did not start (${cause}). Its own message is above.`),
      onRestart: (pid, cause) => onRestart(name, pid, cause),
    });
  };
  const services = SERVICE_NAMES.map((name) => [name, serviceProcess(name)] as const);
  const all = broker ? [...services, ['nats', broker.process] as const] : services;
  const stop = async (toRunner: NodeJS.Signals = 'SIGTERM') => {
    for (const [name, child] of all) await child.stop(name === 'runner' ? toRunner : 'SIGTERM');
  };

  // A start that fails must not end the runs that the runner has taken over.
  const handOver = () => stop('SIGUSR2');

  const overdue = setTimeout(() => void handOver(), READY_WITHIN_MS);
  try {
    await broker?.process.start();
    await Promise.all(services.map(([, child]) => child.start()));
  } catch (error) {
    await handOver();
    throw error;
  } finally {
    clearTimeout(overdue);
  }
  const pids = Object.fromEntries(all.map(([name, { pid }]) => [name, pid]));
  return {
    url: localUrl(options.config.gateway, port),
    details: { ...(broker && { natsUrl: broker.urlFor('dashboard') }), pids },
    stop,
    handOver,
  };
}

/** Detached, so that Ctrl-C reaches only the parent, which stops the services in order. */
function spawnService(args: readonly string[], natsUrl: string | undefined): ChildProcess {
  // The URL may hold a password, which an argument would show in `ps`.
  const env = { ...process.env, BELAY_NATS: natsUrl, BELAY_NATS_FILE: undefined, BELAY_HEALTH_PORT: undefined };
  return spawn(process.execPath, [BELAY_MAIN, ...args], {
    detached: true,
    env,
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
}
