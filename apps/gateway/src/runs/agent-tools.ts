import type { Config } from '#config/config';
import type { ManifestAgent } from '#contracts/messages/common';
import type { AgentTools } from '#domain/agent-tools';
import { planToolsOf } from './plan-tools.js';

/** Gives an agent the groups of tools that the config turns on for it. With none, it does not get `belay mcp`. */
export function withTools(agent: ManifestAgent, config: Config): ManifestAgent {
  const plans = planToolsOf(agent, config);
  const tools: AgentTools = {
    ...(plans && { plans }),
    // One stale note would mislead every task of a plan.
    ...(config.mcp?.notes && !agent.task && { notes: true }),
  };
  return Object.keys(tools).length > 0 ? { ...agent, tools } : agent;
}
