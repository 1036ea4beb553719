import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createConnection } from 'node:net';
import { describeError } from '#contracts/system';
import { Failure } from '../output/failure.js';
import { printJson, tell } from '../output/print.js';
import type { Settings } from '../settings.js';
import { BELAY_MAIN } from './background.js';
import { KeptProcess } from './kept-process.js';
import { privateNats } from './private-nats.js';
import { type Server, SERVICE_NAMES, type ServiceName } from './server.js';

const NATS_PORT = 4222;
const READY_WITHIN_MS = 60_000;

export interface SplitOptions {
  /** Without one, a private server is started. */
  readonly nats: string | undefined;
  readonly prefix: string;
  readonly port: number;
  readonly journal: string;
}

/** Each service as its own process over NATS, started again when it dies. The caller holds the slot's lock. */
export async function startSplit(
  { data, json }: Settings,
  { nats, prefix, port, journal }: SplitOptions,
): Promise<Server> {
  const restarted = (service: string) => (pid: number | undefined, cause: string) => {
    tell(`The ${service} died (${cause}), and was started again as process ${pid ?? 'unknown'}.`);
    if (json) printJson({ restarted: service, pid });
  };
  const broker = nats === undefined ? await privateNats(data, prefix, restarted('nats')) : undefined;
  if (nats !== undefined) await checkReachable(nats);

  const serviceProcess = (name: ServiceName) =>
    new KeptProcess({
      // Detached, so that Ctrl-C reaches only us and we can stop them in order. URLs may hold passwords, so they are no arguments.
      spawn: () =>
        spawn(
          process.execPath,
          [
            BELAY_MAIN,
            name,
            '--data',
            data.path,
            '--prefix',
            prefix,
            ...(name === 'gateway' ? ['--port', `${port}`] : []),
          ],
          {
            detached: true,
            env: { ...process.env, BELAY_NATS: broker?.urlFor(name) ?? nats, BELAY_JOURNAL: journal },
            stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
          },
        ),
      awaitReady: (child, ready) => child.once('message', ready),
      failure: (cause) =>
        new Failure('service_failed', `The ${name} did not start (${cause}). Its own message is above.`),
      restarted: restarted(name),
    });
  const services = SERVICE_NAMES.map((name) => [name, serviceProcess(name)] as const);
  const all = broker ? [...services, ['nats', broker.process] as const] : services;
  const stop = async () => {
    for (const [, kept] of all) await kept.stop();
  };

  const overdue = setTimeout(() => void stop(), READY_WITHIN_MS);
  try {
    await broker?.process.start();
    await Promise.all(services.map(([, kept]) => kept.start()));
  } catch (error) {
    await stop();
    throw error;
  } finally {
    clearTimeout(overdue);
  }
  const pids = Object.fromEntries(all.map(([name, { pid }]) => [name, pid]));
  return {
    url: `http://127.0.0.1:${port}`,
    details: { ...(broker && { natsUrl: broker.urlFor('dashboard') }), pids },
    stop,
  };
}

/** The services would wait for NATS for ever, which is right once they run but hides a wrong address. */
async function checkReachable(url: string): Promise<void> {
  const { hostname, port, host } = new URL(url);
  const socket = createConnection({ host: hostname.replaceAll(/[[\]]/g, ''), port: Number(port || NATS_PORT) });
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(5000) });
  } catch (error) {
    throw new Failure(
      'nats_unreachable',
      `No NATS server answers at ${host} (${describeError(error)}). Start one, or use --split for a private one.`,
    );
  } finally {
    socket.destroy();
  }
}
