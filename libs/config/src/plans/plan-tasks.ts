import { join } from 'node:path';
import type { Config } from '../config.js';
import type { LaunchManifest, ManifestAgent } from '#contracts/messages/common';
import { adapterFor } from '#agents/adapter-for';
import { skipsRules } from '#domain/run/plans/instructions';
import { limitsSpend } from '#domain/run/usage/limits';
import type { ValidPlan, ValidTask } from '#domain/run/model/plan';

/** How a task is launched. One that names an agent of the config gets that agent's command, variables and labels. */
export function agentOf({ work, env }: ValidTask, { agents }: Pick<Config, 'agents'>) {
  const configured = 'agent' in work ? agents.find((agent) => agent.id.toLowerCase() === work.agent) : undefined;
  const argv = configured?.argv ?? ('argv' in work ? work.argv : [work.agent]);
  const adapter = configured?.adapter ?? adapterFor(argv);
  return { argv, adapter, env: { ...configured?.env, ...env }, labels: configured?.labels ?? [] };
}

export function plannedTask(
  task: ValidTask,
  { budget }: ValidPlan,
  cwd: string,
  config: Pick<Config, 'agents'>,
): ManifestAgent {
  const { id, grants, review, effort } = task;
  const { argv, adapter, env } = agentOf(task, config);
  const { prompt = null, model = null } = 'agent' in task.work ? task.work : {};
  const launch = { prompt, model, effort, grants, stallMs: budget.stallMs, maxTokens: budget.maxTokensPerTask, review };
  return {
    agentId: id,
    name: id,
    argv,
    adapter,
    env,
    cwd: join(cwd, task.cwd),
    task: { ...launch, ...(prompt !== null && skipsRules(task, adapter) && { skipsRules: true }) },
    ...(limitsSpend(budget) && adapter !== 'generic' && { limited: true }),
  };
}

export function planVersionOf({ tasks, branch }: ValidPlan): Pick<LaunchManifest, 'planVersion'> {
  const isNewer =
    branch !== undefined ||
    tasks.some(
      ({ review, sendBack, added, effort, instructions }) => review ?? sendBack ?? added ?? effort ?? instructions,
    );
  return isNewer ? { planVersion: 2 } : {};
}
