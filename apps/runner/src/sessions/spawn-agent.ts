import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Clock } from '#domain/clock';
import type { ProcessListener, Spawn } from '../ports/agent-process.js';
import { loadAllAgents, prepareLaunch, type RequestListener } from '#agents';
import { HeadlessProcess } from './headless-process.js';
import { PtyAgentProcess } from './pty-agent-process.js';

/** Starts real processes. What a launch must keep from other users goes under `privateDir` while it lives. */
export function agentSpawner({ clock, privateDir }: { clock: Clock; privateDir: string }): Spawn {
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
    const launch = await prepareLaunch(spec, {
      clock,
      privateDir,
      listener: requests,
      calls: listener.calls,
      inputShown,
    });
    // A fork blocks for milliseconds, so hundreds in one turn of the event loop would hold up every answer.
    await (lastTurn = lastTurn.then(() => nextTurn()));
    try {
      if (launch.headless) return new HeadlessProcess(spec, launch, privateDir, listener);
      if (spec.pipes) throw new Error('Only a headless agent has pipes. Upgrade this runner, or leave `pipes` out.');
      process = new PtyAgentProcess(spec, launch, clock, { ...listener, activity });
      return process;
    } catch (error) {
      launch.close();
      throw error;
    }
  };
}
