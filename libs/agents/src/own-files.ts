import type { LaunchSpec } from '#domain/launch';
import { CommandLine } from './common/command-line.js';
import type { OwnFiles } from './common/own-files.js';
import { loadAllAgents } from './registry.js';

export interface AgentFiles {
  /** Whose files they are. An agent that speaks ACP has the same ones as in its own interface. */
  readonly owner: string;
  readonly own: OwnFiles | null;
  /** What any agent obeys in a project. */
  readonly inProject: readonly string[];
}

export async function filesOf({ adapter, argv }: Pick<LaunchSpec, 'adapter' | 'argv'>): Promise<AgentFiles> {
  const agents = await loadAllAgents();
  const named = [...agents].find(([name, { files }]) => adapter === 'acp' && files && CommandLine.of(argv, name));
  const owner = named?.[0] ?? adapter;
  const inProject = [...agents.values()].flatMap(({ files }) => files?.inProject ?? []);
  return { owner, own: agents.get(owner)?.files ?? null, inProject };
}
