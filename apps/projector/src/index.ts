import { Module } from '@nestjs/common';
import { projectorService } from '#contracts/services/projector';
import type { Log } from '#contracts/system';
import { type RunningService, serve } from '#contracts/transport/microservice';
import type { Transport } from '#contracts/transport/transport';
import type { JournalReader } from '#journal';
import { Feed } from './feed.js';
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
  const dashboards = nats && (await (await import('./dashboards.js')).serveDashboards(nats, projector, journal, log));
  const providers = [
    { provide: Projector, useValue: projector },
    ...(dashboards ? [{ provide: Feed, useValue: dashboards.feed }] : []),
  ];
  const service = await serve({ module: ProjectorModule, providers }, transport.server(projectorService.address), log);
  return { stop: () => service.stop().then(() => dashboards?.close()) };
}
