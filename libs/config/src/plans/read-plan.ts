import { hash } from 'node:crypto';
import { basename } from 'node:path';
import { adapterFor } from '#agents/adapter-for';
import { meteringOf, TASK_ADAPTERS, takesEffort } from '#agents/registry';
import { admitPlan, type Resumed } from '#domain/run/plans/admit-plan';
import { paramsUsedBy, type PlanInput } from '#domain/run/plans/validate-plan';
import type { PlanLimits } from '#domain/run/plans/limits';
import type { ValidPlan, ValidTask } from '#domain/run/model/plan';
import type { Price, SpendLimits } from '#domain/run/model/usage';
import { whyUnenforceable } from '#domain/run/usage/limits';
import type { AgentConfig } from '../config.js';
import type { TextFile } from '../config-file.js';
import { parseAs } from '../parse-file.js';
import { Problems } from '../problems.js';
import { planFile } from './plan-schema.js';

export interface PlanContext {
  readonly params: Readonly<Record<string, string>>;
  readonly limits: PlanLimits;
  /** Undefined when the plan will run under a remote server's config, whose agents are not known here. */
  readonly agents: readonly AgentConfig[] | undefined;
  readonly prices?: readonly Price[];
  readonly resumed?: Resumed | undefined;
  readonly profile?: string | undefined;
}

/** Throws `plan_invalid` with the file, line and field of everything that is wrong. */
export function readPlan(file: TextFile, { params, agents, prices = [], ...context }: PlanContext): ValidPlan {
  const problems = new Problems(file.path, 'plan_invalid');
  const input = inputOf(file, problems);
  const takeTasks = agents?.filter(({ adapter }) => adapter === 'generic' || TASK_ADAPTERS.includes(adapter));
  // `acp` is no program, so only the config can say which agent is meant.
  const programs = TASK_ADAPTERS.filter((name) => name !== 'acp');
  const names = takeTasks && [...new Set([...takeTasks.map(({ id }) => id), ...programs])];
  const plan = admitPlan(input, params, {
    ...context,
    agents: names,
    takesEffort: (name) =>
      takesEffort(agents?.find(({ id }) => id.toLowerCase() === name)?.adapter ?? adapterFor([name])),
    whyUnlimited: agents && ((task, wanted) => whyUnlimited(task, wanted, agents, prices)),
    refuse: (at, message) => problems.add(at, message),
  });
  if (plan) return plan;
  throw problems.error();
}

function whyUnlimited(
  { work }: ValidTask,
  limits: SpendLimits,
  agents: readonly AgentConfig[],
  prices: readonly Price[],
) {
  const configured = 'agent' in work ? agents.find(({ id }) => id.toLowerCase() === work.agent) : undefined;
  const adapter = configured?.adapter ?? adapterFor('argv' in work ? work.argv : [work.agent]);
  return 'argv' in work && adapter === 'generic' ? undefined : whyUnenforceable(limits, meteringOf(adapter), prices);
}

export function paramsOf(file: TextFile): string[] {
  return paramsUsedBy(inputOf(file, new Problems(file.path, 'plan_invalid')));
}

function inputOf({ path, text }: TextFile, problems: Problems): PlanInput {
  const file = parseAs(planFile, 'plan', text, problems);
  return { ...file, name: file.name ?? basename(path).replace(/\.(ya?ml|json)$/i, '') };
}

/** The hash that a person approves. It leaves out what the server's config decides, which a client may not know. */
export function planHash(admitted: ValidPlan): string {
  const plan = admitted.adjusted?.asWritten ?? admitted;
  return hash('sha256', JSON.stringify({ ...plan, budget: { ...plan.budget, launches: undefined } }));
}
