import { Module } from '@nestjs/common';
import type { Outputs } from '#contracts/config/outputs';
import { runnersServed } from '#contracts/runner-ids';
import { projectorService } from '#contracts/services/projector';
import type { Log } from '#contracts/system';
import { type RunningService, serve } from '#contracts/transport/microservice';
import type { Transport } from '#contracts/transport/transport';
import type { JournalReader } from '#journal';
import { Lookout } from './lookout.js';
import { FileClaims } from './notices/file-claims.js';
import { ProjectorController } from './projector.controller.js';
import { Projector } from './projector.js';

@Module({ controllers: [ProjectorController] })
class ProjectorModule {}

export interface ProjectorOptions {
  readonly transport: Transport;
  readonly log: Log;
  readonly runnerId: string;
  readonly journal: JournalReader;
  readonly outputs: Outputs;
  readonly claimsFolder: string;
  /** Of this server's gateway, once it is up. */
  readonly localUrl: () => string | undefined;
}

export async function startProjector(options: ProjectorOptions): Promise<RunningService> {
  const { transport, log, runnerId, journal, outputs, localUrl } = options;
  const projector = new Projector(journal, log, runnersServed(transport, runnerId));
  const { nats } = transport;
  const dashboards = nats && (await (await import('./dashboards.js')).serveDashboards(nats, projector, log));
  const lookout = new Lookout({
    transport,
    journal,
    log,
    projector,
    publish: dashboards?.publish,
    scrapeAddress: outputs.scrapeAddress,
    notifications: {
      webhooks: outputs.webhooks,
      claims: new FileClaims(options.claimsFolder),
      base: () => outputs.publicUrl ?? localUrl(),
    },
  });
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
