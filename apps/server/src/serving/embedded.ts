import { inProcessTransport } from '#messaging/transport/in-process';
import { logged } from '../services/logged.js';
import type { Server } from './server.js';
import { type Placement, startService } from '../services/start-service.js';

/** All four services in this process. The caller holds the slot's lock. */
export async function startEmbedded(place: Omit<Placement, 'transport'>): Promise<Server> {
  const placement = { ...place, transport: inProcessTransport() };
  const runner = logged('runner', await startService.runner(placement));
  const supervisor = logged('supervisor', await startService.supervisor(placement));
  const projector = logged('projector', await startService.projector(placement));
  const gateway = logged('gateway', await startService.gateway(placement));
  return {
    url: gateway.url,
    details: {},
    isIdle: () => gateway.isIdle(),
    async stop() {
      for (const service of [runner, supervisor, gateway, projector]) await service.stop();
    },
  };
}
