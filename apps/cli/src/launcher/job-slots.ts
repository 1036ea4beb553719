import { NO_OUTPUTS, type Outputs } from '#contracts/config/outputs';
import { type DataFolder, MAIN_SLOT, type ServerAddress } from '../data-folder.js';
import { tryLock } from './lock.js';

export interface JobServer {
  readonly address: ServerAddress;
  leave(): Promise<void>;
}

/** Serves in this process, in the first slot that is free. The config's addresses are the shared server's, so only its webhooks hold. */
export async function serveInFreeSlot(data: DataFolder, journal: string, { webhooks }: Outputs): Promise<JobServer> {
  for (let number = 1; ; number++) {
    const server = await serveInSlot(data, `job-${number}`, journal, { webhooks });
    if (server) return server;
  }
}

/** A job that was killed leaves its run open. Serving in its slot for a moment ends that run as lost. */
export async function endRunsOfDeadJobs(data: DataFolder): Promise<void> {
  for (const { slot, journal } of data.deadServers()) {
    if (slot !== MAIN_SLOT) await (await serveInSlot(data, slot, journal, NO_OUTPUTS))?.leave();
  }
}

async function serveInSlot(
  data: DataFolder,
  slot: string,
  journal: string,
  outputs: Outputs,
): Promise<JobServer | undefined> {
  const unlock = tryLock(data, slot);
  if (!unlock) return undefined;
  const server = await (await import('./embedded.js')).startEmbedded({ data, slot, port: 0, journal, outputs });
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
