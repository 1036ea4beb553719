import { join } from 'node:path';
import { Module } from '@nestjs/common';
import { startHeartbeat, ServiceDiscovery } from '#messaging/discovery/service-discovery';
import { supervisorRouter } from '#messaging/discovery/supervisor-router';
import { runnerService } from '#contracts/messages/runner';
import type { Destination } from '#domain/network';
import type { DataFolder } from '#platform/data-folder';
import type { Log } from '#platform/log';
import { systemClock, systemEntropy } from '#platform/system';
import { RpcClient } from '#messaging/rpc/rpc-client';
import { type RunningService, serve } from '#messaging/rpc/microservice';
import type { Transport } from '#messaging/transport/transport';
import { CastRecorder } from './recording/cast-recorder.js';
import { RecordingThread } from './recording/recording-thread.js';
import { FileLedgers } from './delivery/file-ledgers.js';
import { runHookProcess } from './hooks/hook-process.js';
import { MACHINE, type Machine, MachineQueriesController } from './workspaces/machine-queries.controller.js';
import { PlanWorkspaces } from './workspaces/plan-workspaces.js';
import { Worktrees } from './workspaces/worktrees.js';
import { OwnPorts } from './network/own-ports.js';
import { Sandboxes } from './sandbox/sandboxes.js';
import { GitTrees } from './snapshots/git-trees.js';
import { agentSpawner } from './sessions/spawn-agent.js';
import { findProgram } from '#platform/find-program';
import { RunnerController } from './runs/runner.controller.js';
import { Runner } from './runs/runner.js';
import { resolvePaths } from './workspaces/resolve-paths.js';
import { projectOf } from './workspaces/project.js';

@Module({ controllers: [RunnerController, MachineQueriesController] })
class RunnerModule {}

export interface RunnerOptions {
  readonly transport: Transport;
  readonly log: Log;
  readonly runnerId: string;
  readonly labels: readonly string[];
  readonly capacity: number | null;
  readonly data: DataFolder;
  readonly storedRecordingBytesMax: number;
  readonly takesSnapshots: boolean;
  /** Where Belay's services are, which no confined agent may reach. */
  readonly ownAddresses: () => readonly Destination[];
}

export interface RunningRunner extends RunningService {
  /** The ids of the runs that this runner hosts. */
  runIds(): readonly string[];
}

export async function startRunner(options: RunnerOptions): Promise<RunningRunner> {
  const { transport, log, runnerId, labels, capacity, data } = options;
  const rpc = new RpcClient(transport);
  await rpc.connect();
  const workspaces = new PlanWorkspaces(data.plansFolder, new Worktrees(data.worktreesFolder, systemEntropy));
  const sandboxes = new Sandboxes(data, log);
  const trees = options.takesSnapshots ? new GitTrees(data, runnerId, sandboxes, log) : undefined;
  const environment = Object.fromEntries(Object.entries(process.env).map(([name, value = '']) => [name, value]));
  const network = { ownPorts: new OwnPorts(options.ownAddresses), environment };
  const thread = new RecordingThread(log);
  const recordings = { folder: data.recordingsFolder, storedBytesMax: options.storedRecordingBytesMax, thread };
  const runner = new Runner({
    clock: systemClock,
    entropy: systemEntropy,
    log,
    supervisor: supervisorRouter(rpc, new ServiceDiscovery(rpc, 'supervisor', runnerId), { waitsForTakeover: false }),
    capacity,
    environment,
    ledgers: new FileLedgers(join(data.runnerFolder, 'ledgers'), systemEntropy),
    spawn: agentSpawner({ clock: systemClock, privateDir: join(data.runnerFolder, 'launches'), sandboxes, network }),
    checkSandbox: (spec) => sandboxes.check(spec),
    projectOf: (folder) => projectOf(folder, runnerId),
    checkLaunch: ({ argv: [program = ''], cwd, env }) => void findProgram(program, cwd, env),
    resolvePaths,
    workspaces,
    trees,
    runHook: runHookProcess,
    record: (request) => new CastRecorder(recordings, request),
  });
  await trees?.removeLeftovers();
  const describe = () => ({ runnerId, labels, capacity, agents: runner.agentCount });
  const providers = [
    { provide: Runner, useValue: runner },
    { provide: MACHINE, useValue: { describe, locations: data, workspaces } satisfies Machine },
  ];
  const { address } = runnerService(runnerId);
  const service = await serve({ module: RunnerModule, providers }, transport.server(address), log);
  const stopHeartbeat = startHeartbeat(rpc, 'runner', runnerId);
  return {
    runIds: () => runner.runIds,
    async stop() {
      stopHeartbeat();
      await runner.shutDown();
      await thread.close();
      await trees?.close();
      await service.stop();
      await rpc.close();
    },
  };
}
