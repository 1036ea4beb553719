import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Clock } from '#domain/clock';
import type { Exit, LaunchSpec } from '#domain/launch';
import { ignoringErrors } from '#platform/errors';
import type { Log } from '#platform/log';
import type { Adopter, AgentProcess, ProcessListener, Spawn } from '../ports/agent-process.js';
import { loadAllAgents, prepareLaunch, type Launch, type RequestListener } from '#agents';
import type { Keeper } from '../keeper/keeper.js';
import { KeptOutput } from '../keeper/kept-output.js';
import { connectSandbox, type NetworkParts } from '../network/sandbox-network.js';
import { childOf, type Kept, watchExit } from '../pty/kept-terminal.js';
import { endProcess } from '../pty/orphans.js';
import { confinedProcess } from '../sandbox/confined-process.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import type { Sandboxes } from '../sandbox/sandboxes.js';
import { endedProcess } from './ended-process.js';
import { HeadlessProcess } from './headless-process.js';
import { PtyAgentProcess } from './pty-agent-process.js';

interface SpawnerOptions {
  readonly clock: Clock;
  readonly log: Log;
  /** What a launch must keep from other users goes here while it lives. */
  readonly privateDir: string;
  readonly sandboxes: Sandboxes;
  readonly network: Omit<NetworkParts, 'connections'>;
  /** Without one, the processes are this one's children, and are lost with it. */
  readonly keeper?: Keeper | undefined;
}

/** Starts real processes, and takes over those of an earlier runner. */
export function agentSpawner(options: SpawnerOptions): { spawn: Spawn; adopter: Adopter } {
  const { clock, log, privateDir, sandboxes, network: parts, keeper } = options;
  // An upgrade may replace Belay's files under a running runner, so no agent's code is left to be loaded later.
  const agentsLoaded = loadAllAgents();
  let lastTurn: Promise<void> = Promise.resolve();

  /** All that stands around a process is set up in the same way for one that is running already. */
  const setUp = async (spec: LaunchSpec, listener: ProcessListener, sandbox?: Sandbox, kept?: Kept) => {
    let process: PtyAgentProcess | undefined;
    const requests: RequestListener = {
      requested: (request) => (process ? process.detector.requested(request) : request.release()),
      withdrawn: (request) => process?.detector.withdrawn(request),
      turnEnded: (message) => listener.turnEnded(message),
      turnUnfinished: () => listener.turnUnfinished(),
    };
    let onIdle: () => void;
    const inputShown = new Promise<void>((resolve) => (onIdle = resolve));
    const activity: ProcessListener['activity'] = (seen) => {
      if (seen === 'idle') onIdle();
      listener.activity(seen);
    };
    const isResumed = kept?.isResumed ?? false;
    let prepared: Launch | undefined;
    try {
      const network = sandbox && (await connectSandbox(sandbox, spec, { ...parts, connections: listener.connections }));
      prepared = await prepareLaunch(network?.spec ?? spec, {
        clock,
        privateDir: (isResumed ? undefined : sandbox?.privateDir) ?? privateDir,
        place: sandbox?.place,
        forInside: network?.forInside,
        listener: requests,
        calls: listener.calls,
        usage: listener.usage,
        tools: listener.tools,
        inputShown,
        ...(kept && { notes: kept.notes.at('launch'), isResumed, ownerPid: kept.keeper.pid }),
      });
      const confined = isResumed
        ? sandbox?.asConfined(network?.record)
        : await sandbox?.confine(prepared, network?.record);
      const warnings = [...prepared.warnings, ...(confined?.warnings ?? []), ...(network?.warnings ?? [])];
      if (!isResumed) warnings.unshift(...(await sandboxes.warningsFor(spec)));
      const launch = { ...prepared, ...confined, warnings };
      await listener.mayStart;
      // A launch blocks for milliseconds, so hundreds in one turn of the event loop would hold up every answer.
      await (lastTurn = lastTurn.then(() => nextTurn()));
      const start = (own: ProcessListener) => {
        if (launch.headless) return new HeadlessProcess(spec, launch, privateDir, own, kept);
        if (spec.pipes) throw new Error('Only a headless agent has pipes. Upgrade this runner, or leave `pipes` out.');
        return (process = new PtyAgentProcess(spec, launch, clock, { ...own, activity }, kept));
      };
      return sandbox && confined ? confinedProcess(sandbox, confined, listener, start) : start(listener);
    } catch (error) {
      prepared?.close();
      throw error;
    }
  };

  const spawn: Spawn = async (spec, listener, notes) => {
    await agentsLoaded;
    await sandboxes.checked();
    keeper?.ensureStarted();
    const output = keeper && notes && ignoringErrors(() => KeptOutput.create(notes.output));
    const kept = keeper && notes && { keeper, notes: notes.live, output, isResumed: false };
    let sandbox: Sandbox | undefined;
    try {
      sandbox = spec.sandbox && (await sandboxes.open(spec, spec.sandbox, kept?.notes.at('sandbox')));
      return await setUp(spec, listener, sandbox, kept);
    } catch (error) {
      sandbox?.close();
      output?.close();
      throw error;
    }
  };

  const adopt = async (spec: LaunchSpec, listener: ProcessListener, kept: Kept) => {
    await agentsLoaded;
    const child = childOf(kept);
    const walls = kept.notes.at('sandbox');
    let sandbox: Sandbox | undefined;
    try {
      // The earlier runner may have taken it down already, after the process's exit.
      if (spec.sandbox && walls.names.length > 0) (sandbox = await sandboxes.open(spec, spec.sandbox, walls)).resume();
      if (!child || !kept.output) throw new Error('The keeper lacks the process or its output.');
      return await setUp(spec, listener, sandbox, kept);
    } catch (error) {
      log.error('An agent cannot be taken over from the last runner, so it is ended', error, { pid: child?.pid });
      const isGone = child?.status !== undefined || !child || (await endProcess(child.pid));
      const exit = isGone ? await new Promise<Exit | undefined>((resolve) => watchExit(kept, resolve)) : undefined;
      const warnings = await sandbox?.inspect();
      sandbox?.close();
      const goOn = () => {
        listener.terminalFailed('not_taken_over');
        listener.exited(exit ?? { exitCode: null, signal: null }, warnings);
      };
      return { ...endedProcess(spec.size, kept.output), pid: child?.pid ?? 0, goOn } satisfies AgentProcess;
    }
  };

  const adopter: Adopter = ({ live: notes, output, hasStarted, hasEnded }) => {
    if (hasEnded) return ({ size }) => Promise.resolve(endedProcess(size, KeptOutput.left(output)));
    if (!keeper || !(hasStarted || childOf({ keeper, notes }))) return undefined;
    return (spec, listener) =>
      adopt(spec, listener, { keeper, notes, output: KeptOutput.left(output), isResumed: true });
  };
  return { spawn, adopter };
}
