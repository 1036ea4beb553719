import { Module } from '@nestjs/common';
import { projectorService } from '#contracts/services/projector';
import type { Log } from '#contracts/system';
import { type RunningService, serve } from '#contracts/transport/microservice';
import type { Transport } from '#contracts/transport/transport';
import type { JournalReader } from '#journal';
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

export function startProjector({ transport, log, runnerId, journal }: ProjectorOptions): Promise<RunningService> {
  const module = {
    module: ProjectorModule,
    providers: [{ provide: Projector, useValue: new Projector(journal, log, runnerId) }],
  };
  return serve(module, transport.server(projectorService.address), log);
}
