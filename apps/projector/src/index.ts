import { Module } from '@nestjs/common';
import { projectorService } from '#contracts/services/projector';
import type { Log } from '#contracts/system';
import { type RunningService, serve } from '#contracts/transport/microservice';
import type { Transport } from '#contracts/transport/transport';
import type { JournalReader } from '#journal';
import { Lookout } from './lookout.js';
import { ProjectorController } from './projector.controller.js';
import { Projector } from './projector.js';

@Module({ controllers: [ProjectorController] })
class ProjectorModule {}

export interface ProjectorOptions {
  readonly transport: Transport;
  readonly log: Log;
  readonly runnerId: string;
  readonly journal: JournalReader;
}

export async function startProjector({ transport, log, runnerId, journal }: ProjectorOptions): Promise<RunningService> {
  const projector = new Projector(journal, log, runnerId);
  const { nats } = transport;
  const dashboards = nats && (await (await import('./dashboards.js')).serveDashboards(nats, projector, log));
  const lookout = new Lookout({ transport, journal, log, projector, publish: dashboards?.publish });
  dashboards?.onReconnect(() => lookout.reconnected());
  await lookout.start();
  const providers = [
    { provide: Projector, useValue: projector },
    { provide: Lookout, useValue: lookout },
  ];
  const service = await serve({ module: ProjectorModule, providers }, transport.server(projectorService.address), log);
  return {
    async stop() {
      await service.stop();
      await lookout.stop();
      await dashboards?.close();
    },
  };
}
