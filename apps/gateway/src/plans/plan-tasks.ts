import { join } from 'node:path';
import type { AgentConfig, Config } from '#config/config';
import type { ManifestAgent } from '#contracts/messages/common';
import { adapterFor } from '#agents/registry';
import type { ValidPlan, ValidTask } from '#domain/run/model/plan';

/** How a task is launched. One that names an agent of the config gets that agent's command, variables and labels. */
export function agentOf({ id, work, env }: ValidTask, { agents }: Config): AgentConfig {
  const configured = 'agent' in work ? agents.find((agent) => agent.id.toLowerCase() === work.agent) : undefined;
  const argv = configured?.argv ?? ('argv' in work ? work.argv : [work.agent]);
  const adapter = configured?.adapter ?? adapterFor(argv[0] ?? '');
  return {
    id,
    name: id,
    argv,
    adapter,
    cwd: undefined,
    env: { ...configured?.env, ...env },
    labels: configured?.labels ?? [],
  };
}

export function plannedTask(task: ValidTask, { budget }: ValidPlan, cwd: string, config: Config): ManifestAgent {
  const { id, name, argv, adapter, env } = agentOf(task, config);
  const { prompt = null, model = null } = 'agent' in task.work ? task.work : {};
  return {
    agentId: id,
    name,
    argv,
    adapter,
    env,
    cwd: join(cwd, task.cwd),
    task: { prompt, model, grants: task.grants, stallMs: budget.stallMs },
  };
}
