import type { Config } from '#config/config';
import type { ManifestAgent } from '#contracts/messages/common';
import type { AgentTools } from '#domain/agent-tools';

/** Gives an agent the groups of tools that the config turns on for it. With none, it does not get `belay mcp`. */
export function withTools(agent: ManifestAgent, { mcp }: Config): ManifestAgent {
  const mayCallTools = agent.task?.grants.includes('mcp') ?? true;
  const tools: AgentTools = {
    ...(mcp?.plans && mayCallTools && { plans: { approvesEvery: mcp.approve_every_plan ?? false } }),
  };
  return Object.keys(tools).length > 0 ? { ...agent, tools } : agent;
}
