import { inProcessTransport } from '#contracts/transport/in-process';
import type { DataFolder } from '../data-folder.js';
import type { Server } from './server.js';
import { startService } from './services.js';

/** All four services in this process. The caller holds the slot's lock. */
export async function startEmbedded(data: DataFolder, slot: string, port: number): Promise<Server> {
  const placement = { data, slot, port, transport: inProcessTransport() };
  const runner = await startService.runner(placement);
  const supervisor = await startService.supervisor(placement);
  const projector = await startService.projector(placement);
  const gateway = await startService.gateway(placement);
  return {
    url: gateway.url,
    details: {},
    isIdle: () => gateway.isIdle(),
    async stop() {
      for (const service of [runner, supervisor, gateway, projector]) await service.stop();
    },
  };
}
