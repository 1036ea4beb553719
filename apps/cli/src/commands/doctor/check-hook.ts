import type { Config } from '#config/config';
import { type HookSpec, isLifecycleEvent } from '#domain/run/model/hook';
import { findProgram } from '#platform/find-program';
import { callerEnvironment } from '../../client/launch-body.js';
import { serverPart } from '../../client/server-part.js';
import type { CheckResult } from './check-result.js';

/** Finds the hook's program as the runner would for a run in this folder. It runs nothing. */
export async function checkHook({ event, argv }: HookSpec, { agents, sandbox }: Config): Promise<CheckResult[]> {
  const [cwd, env] = [process.cwd(), callerEnvironment()];
  if (isLifecycleEvent(event)) return [['ok', `At ${event} it runs ${findProgram(argv[0] ?? '', cwd, env)}.`]];
  const { isolate } = await (await serverPart('offlineRunner')).loadIsolatedHook();
  const writable = sandbox.enabled ? sandbox.write.map(({ path }) => path) : [];
  const launch = isolate(argv, [cwd, ...agents.flatMap((agent) => agent.cwd ?? []), ...writable], env);
  return [['ok', `At ${event} it runs ${launch.argv[0] ?? ''}.`]];
}
