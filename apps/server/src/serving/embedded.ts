import { inProcessTransport } from '#messaging/transport/in-process';
import type { ReadinessCheck } from '../health/readiness-probe.js';
import { type ServiceContext, startService } from '../services/start-service.js';
import type { Server } from './server.js';

/** All four services in this process. The caller holds the slot's lock. */
export async function startEmbedded(options: Omit<ServiceContext, 'transport'>): Promise<Server> {
  const context = { ...options, transport: inProcessTransport() };
  const runner = await startService.runner(context);
  const readinessChecks: ReadinessCheck[] = [];
  const supervisor = await startService.supervisor({ ...context, readinessChecks });
  const projector = await startService.projector(context);
  const checkSupervisor = () => Promise.all(readinessChecks.map((check) => check.run()));
  const gateway = await startService.gateway({ ...context, checkSupervisor });
  return {
    url: gateway.url,
    details: {},
    isIdle: () => gateway.isIdle(),
    async stop() {
      for (const service of [runner, supervisor, gateway, projector]) await service.stop();
    },
    async handOver() {
      for (const service of [gateway, supervisor, projector]) await service.stop();
      await runner.handOver();
    },
  };
}
