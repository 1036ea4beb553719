import type { Identity } from '#contracts/access';
import type { AgentView } from '#domain/views/views';

/** Whoever may not see terminals learns nothing of the machine either: no command line, path, process or version. */
export function agentsFor({ seesTerminals }: Identity, agents: readonly AgentView[]): readonly AgentView[] {
  return seesTerminals ? agents : agents.map((agent) => ({ ...agent, command: '', cwd: '', pid: null, notes: [] }));
}
