import { join } from 'node:path';
import { Module } from '@nestjs/common';
import { startHeartbeat, ServiceDiscovery } from '#messaging/discovery/service-discovery';
import { supervisorRouter } from '#messaging/discovery/supervisor-router';
import { runnerService } from '#contracts/messages/runner';
import { JOB_RUNNER_PREFIX } from '#contracts/messages/runner-ids';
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
import { runIsolatedHook } from './hooks/isolated-hook.js';
import { MACHINE, type Machine, MachineQueriesController } from './workspaces/machine-queries.controller.js';
import { canKeep, Keeper } from './keeper/keeper.js';
import { endProcess } from './pty/orphans.js';
import { PlanWorkspaces } from './workspaces/plan-workspaces.js';
import { Worktrees } from './workspaces/worktrees.js';
import { noteTools } from './notes/note-tools.js';
import { OwnPorts } from './network/own-ports.js';
import { Sandboxes } from './sandbox/sandboxes.js';
import { GitTrees } from './snapshots/git-trees.js';
import { agentSpawner } from './sessions/spawn-agent.js';
import { findProgram } from '#platform/find-program';
import { RunnerController } from './runs/runner.controller.js';
import { Runner } from './runs/runner.js';
import { resolvePaths } from './workspaces/resolve-paths.js';
import { planTools } from './submissions/plan-tools.js';
import { projectOf } from './workspaces/project.js';

/** How long agents wait for the next runner. */
const AGENTS_WAIT_MS = 10 * 60_000;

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
  /** Stops taking orders, and leaves the agents running. The process must end next. */
  handOver(): Promise<void>;
}

export async function startRunner(options: RunnerOptions): Promise<RunningRunner> {
  const { transport, log, runnerId, labels, capacity, data } = options;
  // Nobody takes over from a job that serves itself, so its agents must not outlive it.
  const hasKeeper = !runnerId.startsWith(JOB_RUNNER_PREFIX) && canKeep();
  const keeper = hasKeeper ? await Keeper.attach({ data, runnerId, aloneMs: AGENTS_WAIT_MS, log }) : undefined;
  const rpc = new RpcClient(transport);
  await rpc.connect();
  const workspaces = new PlanWorkspaces(data.plansFolder, new Worktrees(data.worktreesFolder, systemEntropy));
  const sandboxes = new Sandboxes(data, log);
  const trees = options.takesSnapshots ? new GitTrees(data, runnerId, sandboxes, log) : undefined;
  const environment = Object.fromEntries(Object.entries(process.env).map(([name, value = '']) => [name, value]));
  const network = { ownPorts: new OwnPorts(options.ownAddresses), environment };
  const thread = new RecordingThread(log);
  const recordings = { folder: data.recordingsFolder, storedBytesMax: options.storedRecordingBytesMax, thread };
  const supervisors = new ServiceDiscovery(rpc, 'supervisor', runnerId);
  const submissions = {
    clock: systemClock,
    supervisor: supervisorRouter(rpc, supervisors, { waitsForTakeover: true }),
    workplace: workspaces.inspect.bind(workspaces),
    submitting: new Set<string>(),
  };
  const runner = new Runner({
    clock: systemClock,
    entropy: systemEntropy,
    log,
    supervisor: supervisorRouter(rpc, supervisors, { waitsForTakeover: false }),
    capacity,
    environment,
    ledgers: new FileLedgers(join(data.runnerFolder, 'ledgers'), systemEntropy),
    ...agentSpawner({
      clock: systemClock,
      log,
      privateDir: join(data.runnerFolder, 'launches'),
      sandboxes,
      network,
      keeper,
    }),
    notesOf: keeper && ((runId) => keeper.notesOf(runId)),
    checkSandbox: (spec) => sandboxes.check(spec),
    projectOf: (folder) => projectOf(folder, runnerId),
    checkLaunch: ({ argv: [program = ''], cwd, env }) => void findProgram(program, cwd, env),
    resolvePaths,
    workspaces,
    trees,
    toolGroups: [planTools(submissions), noteTools(data)],
    submitting: submissions.submitting,
    runHook: runHookProcess,
    runIsolatedHook: (hook) => runIsolatedHook(hook, environment),
    record: (request) => new CastRecorder(recordings, request),
  });
  // A census that lacked one of these runs would prove it lost.
  await runner.takeOver(keeper?.leftRunIds ?? []);
  await keeper?.dropUnclaimed(endProcess);
  sandboxes.checkAbandoned();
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
      keeper?.close();
    },
    async handOver() {
      stopHeartbeat();
      await service.stop();
      await runner.handOver();
    },
  };
}
