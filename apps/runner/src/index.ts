import { join } from 'node:path';
import { Module } from '@nestjs/common';
import type { RunFileLocations } from '#archive/local-files';
import { startHeartbeat, ServiceDiscovery } from '#messaging/discovery/service-discovery';
import { supervisorRouter } from '#messaging/discovery/supervisor-router';
import { runnerService } from '#contracts/messages/runner';
import type { Log } from '#platform/log';
import { systemClock, systemEntropy } from '#platform/system';
import { RpcClient } from '#messaging/rpc/rpc-client';
import { type RunningService, serve } from '#messaging/rpc/microservice';
import type { Transport } from '#messaging/transport/transport';
import { CastRecorder } from './recording/cast-recorder.js';
import { FileLedgers } from './delivery/file-ledgers.js';
import { runHookProcess } from './hooks/hook-process.js';
import { MachineQueriesController } from './workspaces/machine-queries.controller.js';
import { MachineQueries } from './workspaces/machine-queries.js';
import { PlanWorkspaces } from './workspaces/plan-workspaces.js';
import { Worktrees } from './workspaces/worktrees.js';
import { agentSpawner } from './sessions/spawn-agent.js';
import { findProgram } from '#platform/find-program';
import { RunnerController } from './runs/runner.controller.js';
import { Runner } from './runs/runner.js';
import { resolvePaths } from './workspaces/resolve-paths.js';

@Module({ controllers: [RunnerController, MachineQueriesController] })
class RunnerModule {}

export interface RunnerOptions {
  readonly transport: Transport;
  readonly log: Log;
  readonly runnerId: string;
  readonly labels: readonly string[];
  readonly capacity: number | null;
  /** `runnerFolder` holds the write ledgers, and the private files that a launch hands to its agent. */
  readonly places: RunFileLocations & {
    readonly runnerFolder: string;
    readonly plansFolder: string;
    readonly worktreesFolder: string;
  };
}

export interface RunningRunner extends RunningService {
  /** The ids of the runs that this runner hosts. */
  runIds(): readonly string[];
}

export async function startRunner({
  transport,
  log,
  runnerId,
  labels,
  capacity,
  places,
}: RunnerOptions): Promise<RunningRunner> {
  const rpc = new RpcClient(transport);
  await rpc.connect();
  const workspaces = new PlanWorkspaces(places.plansFolder, new Worktrees(places.worktreesFolder, systemEntropy));
  const runner = new Runner({
    clock: systemClock,
    entropy: systemEntropy,
    log,
    supervisor: supervisorRouter(rpc, new ServiceDiscovery(rpc, 'supervisor', runnerId), { waitsForTakeover: false }),
    capacity,
    environment: Object.fromEntries(Object.entries(process.env).map(([name, value = '']) => [name, value])),
    ledgers: new FileLedgers(join(places.runnerFolder, 'ledgers'), systemEntropy),
    spawn: agentSpawner({ clock: systemClock, privateDir: join(places.runnerFolder, 'launches') }),
    checkLaunch: ({ argv: [program = ''], cwd, env }) => void findProgram(program, cwd, env),
    resolvePaths,
    workspaces: workspaces,
    runHook: runHookProcess,
    record: (request) => new CastRecorder(places.recordingsFolder, request),
  });
  const providers = [
    { provide: Runner, useValue: runner },
    {
      provide: MachineQueries,
      useValue: new MachineQueries({ runnerId, labels, capacity }, runner, places, workspaces),
    },
  ];
  const service = await serve(
    { module: RunnerModule, providers },
    transport.server(runnerService(runnerId).address),
    log,
  );
  const stopHeartbeat = startHeartbeat(rpc, 'runner', runnerId);
  return {
    runIds: () => runner.runIds,
    async stop() {
      stopHeartbeat();
      await runner.shutDown();
      await service.stop();
      await rpc.close();
    },
  };
}
