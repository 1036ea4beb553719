import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Clock } from '#domain/clock';
import type { ProcessListener, Spawn } from '../ports/agent-process.js';
import { loadAllAgents, prepareLaunch, type Launch, type RequestListener } from '#agents';
import { connectSandbox, type NetworkParts } from '../network/sandbox-network.js';
import { confinedProcess } from '../sandbox/confined-process.js';
import type { Sandboxes } from '../sandbox/sandboxes.js';
import { HeadlessProcess } from './headless-process.js';
import { PtyAgentProcess } from './pty-agent-process.js';

interface SpawnerOptions {
  readonly clock: Clock;
  /** What a launch must keep from other users goes here while it lives. */
  readonly privateDir: string;
  readonly sandboxes: Sandboxes;
  readonly network: Omit<NetworkParts, 'connections'>;
}

/** Starts real processes. */
export function agentSpawner({ clock, privateDir, sandboxes, network: parts }: SpawnerOptions): Spawn {
  // An upgrade may replace Belay's files under a running runner, so no agent's code is left to be loaded later.
  const agentsLoaded = loadAllAgents();
  let lastTurn: Promise<void> = Promise.resolve();
  return async (spec, listener) => {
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
    await agentsLoaded;
    const earlier = await sandboxes.warningsFor(spec);
    const sandbox = spec.sandbox && (await sandboxes.open(spec, spec.sandbox));
    let prepared: Launch | undefined;
    try {
      const network = sandbox && (await connectSandbox(sandbox, spec, { ...parts, connections: listener.connections }));
      prepared = await prepareLaunch(network?.spec ?? spec, {
        clock,
        privateDir: sandbox?.privateDir ?? privateDir,
        place: sandbox?.place,
        forInside: network?.forInside,
        listener: requests,
        calls: listener.calls,
        usage: listener.usage,
        inputShown,
      });
      const confined = await sandbox?.confine(prepared, network?.record);
      const warnings = [...earlier, ...prepared.warnings, ...(confined?.warnings ?? []), ...(network?.warnings ?? [])];
      const launch = { ...prepared, ...confined, warnings };
      // A fork blocks for milliseconds, so hundreds in one turn of the event loop would hold up every answer.
      await (lastTurn = lastTurn.then(() => nextTurn()));
      const start = (own: ProcessListener) => {
        if (launch.headless) return new HeadlessProcess(spec, launch, privateDir, own);
        if (spec.pipes) throw new Error('Only a headless agent has pipes. Upgrade this runner, or leave `pipes` out.');
        return (process = new PtyAgentProcess(spec, launch, clock, { ...own, activity }));
      };
      return sandbox && confined ? confinedProcess(sandbox, confined, listener, start) : start(listener);
    } catch (error) {
      prepared?.close();
      sandbox?.close();
      throw error;
    }
  };
}
