import { spawn } from 'node:child_process';
import { localUrl } from '#config/gateway-config';
import { MAIN_RUNNER } from '#contracts/messages/runner-ids';
import { Failure } from '#platform/failure';
import { printJson, tell } from '../../../cli/src/output/print.js';
import type { Settings } from '../../../cli/src/client/settings.js';
import { BELAY_MAIN } from '../../../cli/src/client/background-server.js';
import { checkNats, checkNoOtherRunner } from '../nats/check-nats.js';
import { KeptProcess } from '../process/restarting-process.js';
import { privateNats } from '../nats/private-nats.js';
import { type Server, SERVICE_NAMES, type ServiceName } from './server.js';
import type { Setup } from '../services/server-options.js';

const READY_WITHIN_MS = 60_000;

export interface SplitOptions {
  /** Without one, a private server is started. */
  readonly nats: string | undefined;
  readonly prefix: string;
  readonly port: number;
}

/** Each service as its own process over NATS, started again when it dies. The caller holds the slot's lock. */
export async function startSplit(
  { json }: Settings,
  { data, ...handed }: Setup,
  { nats, prefix, port }: SplitOptions,
): Promise<Server> {
  const restarted = (service: string) => (pid: number | undefined, cause: string) => {
    tell(`The ${service} died (${cause}), and was started again as process ${pid ?? 'unknown'}.`);
    if (json) printJson({ restarted: service, pid });
  };
  const broker = nats === undefined ? await privateNats(data, prefix, restarted('nats')) : undefined;
  if (nats !== undefined)
    await checkNats({ url: nats, prefix }).then(() => checkNoOtherRunner({ url: nats, prefix }, MAIN_RUNNER));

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
            env: {
              ...process.env,
              BELAY_NATS: broker?.urlFor(name) ?? nats,
              BELAY_NATS_FILE: undefined,
              BELAY_HEALTH_PORT: undefined,
            },
            stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
          },
        ),
      // Each is handed what we read at our start, so that its restart depends on no later edit.
      awaitReady: (child, ready) =>
        child.on('message', (word) => (word === 'ready' ? ready() : child.send(handed, () => undefined))),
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
    url: localUrl(handed.config.gateway, port),
    details: { ...(broker && { natsUrl: broker.urlFor('dashboard') }), pids },
    stop,
  };
}
