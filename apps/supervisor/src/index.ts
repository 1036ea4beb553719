import type { KeyObject } from 'node:crypto';
import { Module } from '@nestjs/common';
import type { Cluster } from '#messaging/cluster/cluster';
import { startHeartbeat, ServiceDiscovery } from '#messaging/discovery/service-discovery';
import { runnersServed } from '#contracts/messages/runner-ids';
import { APPENDED_SUBJECT, OUTAGES_SUBJECT } from '#contracts/messages/projector';
import { runnerService } from '#contracts/messages/runner';
import { supervisorService } from '#contracts/messages/supervisor';
import type { Log } from '#platform/log';
import { systemClock, systemEntropy } from '#platform/system';
import { RpcClient } from '#messaging/rpc/rpc-client';
import { type RunningService, serve } from '#messaging/rpc/microservice';
import type { Transport } from '#messaging/transport/transport';
import type { Journal } from '#journal';
import { seal } from '#journal/seal';
import { AppendNotifier } from './commands/append-notifier.js';
import { SupervisorController } from './supervisor.controller.js';
import { Supervisor } from './supervisor.js';
import type { SharedDocument } from '#platform/shared-document';

@Module({ controllers: [SupervisorController] })
class SupervisorModule {}

export interface SupervisorOptions {
  readonly transport: Transport;
  readonly log: Log;
  /** The id of the runner in the same process, if there is one. */
  readonly runnerId: string;
  readonly journal: Journal;
  readonly projectRules: SharedDocument;
  /** An Ed25519 private key. */
  readonly sealKey: KeyObject;
  readonly cluster: Cluster | undefined;
}

export async function startSupervisor(options: SupervisorOptions): Promise<RunningService> {
  const { transport, log, runnerId, journal, projectRules, sealKey, cluster } = options;
  const id = transport.nats ? systemEntropy.token(12) : runnerId;
  const rpc = new RpcClient(transport);
  await rpc.connect();
  const runners = new ServiceDiscovery(rpc, 'runner', runnerId);
  const appends = new AppendNotifier(systemClock, (event) => rpc.emit(APPENDED_SUBJECT, event));
  let onLeaseLost: (() => void) | undefined = undefined;
  const lease =
    cluster &&
    (await (await import('#messaging/cluster/lease')).Lease.take(cluster, 'supervisors', log, () => onLeaseLost?.()));
  const supervisor = new Supervisor({
    clock: systemClock,
    entropy: systemEntropy,
    log,
    journal,
    projectRules,
    lease,
    runners: {
      serves: runnersServed(transport, runnerId),
      present: () => runners.present(),
      client: (runner) => rpc.to(runnerService(runner)),
    },
    seal: (body, previousHash) => seal(body, previousHash, sealKey),
    notifyAppended: (runId, tookMs) => appends.add(runId, tookMs),
    // Outside a cluster the name is fixed, so that a restarted supervisor's list replaces that of its predecessor.
    notifyOutages: (runIds) => rpc.emit(OUTAGES_SUBJECT, { supervisor: cluster ? id : runnerId, runIds }),
  });
  onLeaseLost = () => supervisor.onLeaseLost();
  const module = { module: SupervisorModule, providers: [{ provide: Supervisor, useValue: supervisor }] };
  const service = await serve(module, transport.server(supervisorService(id).address), log);
  const stopHeartbeat = startHeartbeat(rpc, 'supervisor', id);
  await supervisor.start();
  return {
    async stop() {
      stopHeartbeat();
      await supervisor.drain();
      appends.flush();
      await lease?.giveUp();
      await service.stop();
      await rpc.close();
    },
  };
}
