import { Module } from '@nestjs/common';
import type { Cluster } from '#messaging/cluster/cluster';
import type { Outputs } from '#config/outputs';
import { isJobRunner, runnersServed } from '#contracts/messages/runner-ids';
import { projectorService } from '#contracts/messages/projector';
import type { Webhook } from '#domain/webhooks/webhook';
import { systemClock, systemEntropy } from '#platform/system';
import type { Log } from '#platform/log';
import { type RunningService, serve } from '#messaging/rpc/microservice';
import type { Transport } from '#messaging/transport/transport';
import type { JournalReader } from '#journal';
import { LeaderTasks } from './leader/leader-tasks.js';
import { BroadcastsController } from './leader/broadcasts.controller.js';
import { CLAIM_KEPT_MS } from './notifications/claims.js';
import { FileClaims } from './notifications/file-claims.js';
import { PassStore } from './notifications/pass-store.js';
import { PassesController } from './notifications/passes.controller.js';
import { QueriesController } from './queries/queries.controller.js';
import { Projector } from './queries/projector.js';
import { SearchController } from './search/search.controller.js';
import { type IndexPlace, ThreadedIndex } from './search/threaded-index.js';

@Module({ controllers: [QueriesController, SearchController, BroadcastsController, PassesController] })
class ProjectorModule {}

export interface ProjectorOptions {
  readonly transport: Transport;
  readonly log: Log;
  readonly runnerId: string;
  readonly journal: JournalReader;
  readonly index: IndexPlace;
  readonly outputs: Omit<Outputs, 'webhooks'>;
  /** Reads them from the config again. */
  readonly webhooks: () => readonly Webhook[];
  /** In a cluster the projectors elect a leader, and keep the claims of notices in NATS instead of `claimsFolder`. */
  readonly cluster: Cluster | undefined;
  readonly claimsFolder: string;
  /** The address of this server's gateway, once it is up. */
  readonly localUrl: () => string | undefined;
}

export async function startProjector(options: ProjectorOptions): Promise<RunningService> {
  const { transport, log, runnerId, journal, cluster, outputs, localUrl } = options;
  const projector = new Projector(journal, log, runnersServed(transport, runnerId));
  const { nats } = transport;
  const dashboards = nats && (await (await import('./feed/dashboards.js')).serveDashboards(nats, projector, log));
  const claims = cluster
    ? new (await import('./notifications/kv-claims.js')).KvClaims(await cluster.bucket('notices', CLAIM_KEPT_MS))
    : new FileClaims(options.claimsFolder);
  const passes = new PassStore(claims, { clock: systemClock, entropy: systemEntropy });
  const election = cluster && (await (await import('./leader/leader-election.js')).LeaderElection.join(cluster, log));
  const maySend = () => election?.mayPublish() ?? true;
  const leaderTasks = new LeaderTasks({
    transport,
    journal,
    log,
    projector,
    publish:
      dashboards &&
      ((...message) => {
        if (maySend()) dashboards.publish(...message);
      }),
    scrapeAddress: outputs.scrapeAddress,
    otlp: outputs.otlp,
    maySend,
    notifications: {
      webhooks: options.webhooks,
      claims,
      passes,
      base: () => outputs.publicUrl ?? localUrl(),
    },
  });
  dashboards?.onReconnect(() => leaderTasks.reconnected());
  await (election ? election.campaign(leaderTasks) : leaderTasks.start());
  const index = new ThreadedIndex(options.index, log);
  if (!isJobRunner(runnerId)) index.keepUp();
  const providers = [
    { provide: ThreadedIndex, useValue: index },
    { provide: Projector, useValue: projector },
    { provide: PassStore, useValue: passes },
    { provide: LeaderTasks, useValue: leaderTasks },
  ];
  const service = await serve({ module: ProjectorModule, providers }, transport.server(projectorService.address), log);
  return {
    async stop() {
      await service.stop();
      await (election ? election.leave() : leaderTasks.stop());
      await Promise.all([dashboards?.close(), index.stop()]);
    },
  };
}
