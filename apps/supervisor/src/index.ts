import type { KeyObject } from 'node:crypto';
import { Module } from '@nestjs/common';
import { APPENDED_SUBJECT, OUTAGES_SUBJECT } from '#contracts/services/projector';
import { runnerService } from '#contracts/services/runner';
import { supervisorService } from '#contracts/services/supervisor';
import { type Log, systemClock, systemEntropy } from '#contracts/system';
import { Link } from '#contracts/transport/link';
import { type RunningService, serve } from '#contracts/transport/microservice';
import type { Transport } from '#contracts/transport/transport';
import type { Journal } from '#journal';
import { seal } from '#journal/seal';
import { SupervisorController } from './supervisor.controller.js';
import { Supervisor } from './supervisor.js';

@Module({ controllers: [SupervisorController] })
class SupervisorModule {}

export interface SupervisorOptions {
  readonly transport: Transport;
  readonly log: Log;
  readonly runnerId: string;
  readonly journal: Journal;
  /** An Ed25519 private key. */
  readonly sealKey: KeyObject;
}

export async function startSupervisor({
  transport,
  log,
  runnerId,
  journal,
  sealKey,
}: SupervisorOptions): Promise<RunningService> {
  const link = new Link(transport);
  await link.connect();
  const supervisor = new Supervisor({
    clock: systemClock,
    entropy: systemEntropy,
    log,
    journal,
    runnerId,
    seal: (body, previousHash) => seal(body, previousHash, sealKey),
    runner: link.to(runnerService(runnerId)),
    tellAppended: (runId, tookMs) => link.tell(APPENDED_SUBJECT, { runId, tookMs }),
    tellOutages: (runIds) => link.tell(OUTAGES_SUBJECT, { runIds }),
  });
  const module = { module: SupervisorModule, providers: [{ provide: Supervisor, useValue: supervisor }] };
  const service = await serve(module, transport.server(supervisorService.address), log);
  await supervisor.start();
  return {
    async stop() {
      await supervisor.drain();
      await service.stop();
      await link.close();
    },
  };
}
