import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Launch } from '#agents';
import { ADAPTER_NAMES, type AdapterName } from '#agents/registry';
import { DEFAULT_SIZE, type LaunchSpec } from '#domain/launch';
import { ignoringErrors } from '#platform/errors';
import { findProgram } from '#platform/find-program';
import { systemClock } from '#platform/system';

/** The agents that an adapter knows by name, and that can be run from here. */
export function agentsOnPath(): AdapterName[] {
  const isOnPath = (name: string) => ignoringErrors(() => findProgram(name, '/', { PATH: process.env.PATH ?? '' }));
  return ADAPTER_NAMES.filter((name) => name !== 'generic' && name !== 'acp' && isOnPath(name));
}

/** What the runner would make of this launch, which is not made. Throws if the program cannot be run, or is refused. */
export async function tryLaunch(
  agent: Pick<LaunchSpec, 'adapter' | 'argv' | 'cwd' | 'env' | 'requireGate'>,
): Promise<Pick<Launch, 'warnings' | 'coverage' | 'gate'>> {
  findProgram(agent.argv[0] ?? '', agent.cwd, agent.env);
  const { prepareLaunch } = await import('#agents');
  const spec = { ...agent, size: DEFAULT_SIZE, patterns: [], secrets: [], recordingBytesMax: 0 };
  const ignore = () => undefined;
  const listener = { requested: ignore, withdrawn: ignore, turnEnded: ignore, turnUnfinished: ignore };
  const privateDir = await mkdtemp(join(tmpdir(), 'belay-doctor-'));
  try {
    const launch = await prepareLaunch(spec, { clock: systemClock, privateDir, listener, dryRun: true });
    launch.close();
    return launch;
  } finally {
    await rm(privateDir, { recursive: true, force: true });
  }
}
