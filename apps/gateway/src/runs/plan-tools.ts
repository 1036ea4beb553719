import { basename, resolve } from 'node:path';
import { ADAPTER_NAMES, type AdapterName, TASK_ADAPTERS } from '#agents/registry';
import type { AgentConfig, Config } from '#config/config';
import type { PlanTools } from '#config/plans/submitted-plan';
import type { ManifestAgent } from '#contracts/messages/common';
import { Refusal } from '#domain/refusals';
import { grantsWithin } from '#domain/run/submissions/submissions';

/** `acp` is no program, so only the config can say which agent is meant. */
const isProgram = (name: string): name is AdapterName => name !== 'acp' && TASK_ADAPTERS.some((each) => each === name);

/** Undefined unless the agent may submit plans. */
export function planToolsOf(agent: ManifestAgent, config: Config): PlanTools | undefined {
  const { mcp, plans, prices } = config;
  const own = agent.task?.grants;
  if (!mcp?.plans || !plans.enabled || own?.includes('mcp') === false) return undefined;
  return {
    approvesEvery: mcp.approve_every_plan ?? false,
    limits: { ...plans, grants: grantsWithin(plans.grants, own) },
    // Another agent may have other variables, or show Belay less of what it does, so the operator must name it.
    agents:
      mcp.agents?.map((name) => named(name, agent, config)) ??
      [agent.adapter].filter(isProgram).map((name) => program(name, agent)),
    prices,
  };
}

function named(given: string, submitter: ManifestAgent, { agents }: Config): AgentConfig {
  const name = given.toLowerCase();
  const found = agents.find(({ id }) => id.toLowerCase() === name) ?? (isProgram(name) && program(name, submitter));
  if (found) return found;
  const known = [...agents.map(({ id }) => id), ...ADAPTER_NAMES.filter(isProgram)].join(', ');
  throw new Refusal('config_invalid', `\`mcp.agents\` names "${given}", which must be one of ${known}.`);
}

/** The submitter's own program may not be on the PATH. */
function program(adapter: AdapterName, { argv: [own = ''], cwd }: ManifestAgent): AgentConfig {
  const path = own.includes('/') && basename(own) === adapter ? resolve(cwd, own) : adapter;
  return { id: adapter, name: adapter, argv: [path], cwd: undefined, env: {}, adapter, labels: [] };
}
