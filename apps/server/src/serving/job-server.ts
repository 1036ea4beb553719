import { JOB_RUNNER_PREFIX } from '#contracts/messages/runner-ids';
import { MAIN_SLOT } from '#platform/data-folder';
import { tryLock } from '#platform/lock';
import { startLogging } from '#platform/log-setup';
import { onLoopback, type ServerOptions } from '../services/server-options.js';
import { publish } from './server.js';

/** Serves one unattended run in this process, in the first of the data folder's numbered slots that is free. */
export async function startJobServer(options: ServerOptions) {
  options.data.prepare();
  await startLogging('job');
  await endRunsOfDeadJobs(options);
  for (let number = 1; ; number++) {
    const server = await serveInSlot(onLoopback(options), `${JOB_RUNNER_PREFIX}${number}`);
    if (server) return server;
  }
}

/** A job that was killed leaves its run open. Serving in its slot for a moment ends that run as lost. */
export async function endRunsOfDeadJobs(options: ServerOptions): Promise<void> {
  const config = { ...onLoopback(options).config, notifications: {}, telemetry: {} };
  for (const { slot, journal } of options.data.deadServers()) {
    if (slot !== MAIN_SLOT) await (await serveInSlot({ ...options, config, journal }, slot))?.stop();
  }
}

async function serveInSlot(options: ServerOptions, slot: string) {
  const { data, journal } = options;
  const unlock = tryLock(data, slot);
  if (!unlock) return undefined;
  const server = await (await import('./embedded.js')).startEmbedded({ ...options, runnerId: slot, port: 0 });
  return publish(data, server, { slot, journal, unlock });
}
