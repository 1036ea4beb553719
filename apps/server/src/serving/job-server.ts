import { JOB_RUNNER_PREFIX } from '#contracts/messages/runner-ids';
import { MAIN_SLOT, type ServerAddress } from '#platform/data-folder';
import { tryLock } from '#platform/lock';
import { type Setup, withoutAddresses } from '../services/server-options.js';

export interface JobServer {
  readonly address: ServerAddress;
  leave(): Promise<void>;
}

/** Serves in this process, in the first slot that is free. */
export async function serveInFreeSlot(setup: Setup): Promise<JobServer> {
  for (let number = 1; ; number++) {
    const server = await serveInSlot(setup, `${JOB_RUNNER_PREFIX}${number}`);
    if (server) return server;
  }
}

/** A job that was killed leaves its run open. Serving in its slot for a moment ends that run as lost. */
export async function endRunsOfDeadJobs(setup: Setup): Promise<void> {
  const config = { ...withoutAddresses(setup.config), notifications: {} };
  for (const { slot, journal } of setup.data.deadServers()) {
    if (slot !== MAIN_SLOT) await (await serveInSlot({ ...setup, config, journal }, slot))?.leave();
  }
}

async function serveInSlot(setup: Setup, slot: string): Promise<JobServer | undefined> {
  const { data, journal } = setup;
  const unlock = tryLock(data, slot);
  if (!unlock) return undefined;
  const server = await (await import('./embedded.js')).startEmbedded({ ...setup, runnerId: slot, port: 0 });
  const address = data.announce({ slot, url: server.url, journal });
  return {
    address,
    async leave() {
      data.withdraw(address);
      await server.stop();
      unlock();
    },
  };
}
