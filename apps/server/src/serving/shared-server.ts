import { setTimeout as sleep } from 'node:timers/promises';
import { MAIN_SLOT, type ServerAddress } from '#platform/data-folder';
import { lockOrFail } from '#platform/lock';
import { serviceLog } from '#platform/log';
import { startLogging } from '#platform/log-setup';
import { logFailure } from '#platform/retry';
import { freePort } from '../process/free-port.js';
import { readCertificate } from '../services/gateway-certificate.js';
import { onLoopback, type ServerOptions } from '../services/server-options.js';
import { endRunsOfDeadJobs } from './job-server.js';
import { type Ending, nextSignal, publish, type Server } from './server.js';
import type { SplitOptions } from './split.js';

const IDLE_POLL_MS = 250;
/** Tells a restarted server which port its clients know. */
const PORT_VARIABLE = 'BELAY_RESTARTED_ON_PORT';
/** Whoever started a background server needs a moment to find it. */
const FIRST_RUN_WITHIN_MS = 3000;

export interface SharedServerOptions extends SplitOptions {
  readonly split?: boolean;
  /** Started on demand by another command: it listens only on loopback, and stops once no run is live. */
  readonly background?: boolean;
  readonly isConfigNamed: boolean;
}

export interface SharedServer extends Pick<Server, 'details' | 'stop' | 'handOver'> {
  readonly address: ServerAddress;
  readonly token: string;
  readonly publicUrl: string | undefined;
  /** Resolves at a signal, or once a background server is idle. */
  untilTimeToStop(): Promise<Ending>;
  /** Becomes whichever build is installed now, with the same pid and port, and leaves the agents running. */
  restart(): Promise<never>;
  /** It took the place of a server that was told to restart. */
  readonly isRestarted: boolean;
}

/** The one server of a data folder that all commands share, embedded or split. */
export async function startSharedServer(given: ServerOptions, shape: SharedServerOptions): Promise<SharedServer> {
  const options = shape.background ? onLoopback(given) : given;
  const { data, config, journal, journalSetting } = options;
  // A bad certificate is reported before anything starts.
  readCertificate(config.gateway);
  const token = data.prepare();
  const unlock = lockOrFail(data, MAIN_SLOT);
  const signalled = nextSignal();
  await startLogging('server');
  await endRunsOfDeadJobs(options);
  const earlierPort = Number(process.env[PORT_VARIABLE]);
  const port = await freePort(earlierPort || shape.port, config.gateway.listen);
  const server =
    shape.split || shape.nats !== undefined
      ? await (await import('./split.js')).startSplit(options, { ...shape, port })
      : await (await import('./embedded.js')).startEmbedded({ ...options, port, runnerId: MAIN_SLOT });
  const restarts = {
    startedAt: Date.now(),
    isOnDemand: shape.background ?? false,
    config: { path: options.configFile, named: shape.isConfigNamed },
  };
  // Loaded now, since an upgrade may have replaced Belay's files by the time of a restart.
  const { runAgain } = await (await import('../../../runner/src/offline.js')).loadRunAgain();
  const place = { slot: MAIN_SLOT, journal: journalSetting ?? journal };
  return {
    ...publish(data, server, { ...place, restarts, unlock }),
    isRestarted: earlierPort > 0,
    handOver: () => server.handOver(),
    async restart() {
      // The address stays, so that clients wait for this process and start no other server.
      publish(data, server, place);
      await server.handOver();
      return runAgain({ [PORT_VARIABLE]: String(port) });
    },
    token,
    details: server.details,
    publicUrl: config.gateway.url,
    untilTimeToStop: () => (shape.background ? Promise.race([signalled, untilIdle(server)]) : signalled),
  };
}

async function untilIdle(server: Server): Promise<Ending> {
  const failed = logFailure(serviceLog('belay'), 'Asking whether the server is idle');
  await sleep(FIRST_RUN_WITHIN_MS);
  while (!(await server.isIdle?.().catch(failed))) await sleep(IDLE_POLL_MS);
  return 'stop';
}
