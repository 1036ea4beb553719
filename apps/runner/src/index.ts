import { join } from 'node:path';
import { Module } from '@nestjs/common';
import { runnerService } from '#contracts/services/runner';
import { supervisorService } from '#contracts/services/supervisor';
import { type Log, systemClock, systemEntropy } from '#contracts/system';
import { Link } from '#contracts/transport/link';
import { type RunningService, serve } from '#contracts/transport/microservice';
import type { Transport } from '#contracts/transport/transport';
import { CastRecorder } from './recording/cast-recorder.js';
import { FileLedgers } from './file-ledgers.js';
import { spawner } from './process/spawn.js';
import { findProgram } from './pty/find-program.js';
import { RunnerController } from './runner.controller.js';
import { Runner } from './runner.js';
import { survey } from './surroundings.js';

@Module({ controllers: [RunnerController] })
class RunnerModule {}

export interface RunnerOptions {
  readonly transport: Transport;
  readonly log: Log;
  readonly runnerId: string;
  /** For the ledgers, and for files that adapters hand to agents. */
  readonly folder: string;
  readonly recordingsFolder: string;
}

export async function startRunner({
  transport,
  log,
  runnerId,
  folder,
  recordingsFolder,
}: RunnerOptions): Promise<RunningService> {
  const link = new Link(transport);
  await link.connect();
  const runner = new Runner({
    clock: systemClock,
    entropy: systemEntropy,
    log,
    supervisor: link.to(supervisorService),
    ledgers: new FileLedgers(join(folder, 'ledgers'), systemEntropy),
    spawn: spawner({ clock: systemClock, privateDir: join(folder, 'launches') }),
    checkLaunch: ({ argv: [program = ''], cwd, env }) => void findProgram(program, cwd, env),
    survey,
    record: (request) => new CastRecorder(recordingsFolder, request),
  });
  const module = { module: RunnerModule, providers: [{ provide: Runner, useValue: runner }] };
  const service = await serve(module, transport.server(runnerService(runnerId).address), log);
  return {
    async stop() {
      await runner.shutDown();
      await service.stop();
      await link.close();
    },
  };
}
