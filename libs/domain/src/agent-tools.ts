/** The groups of tools that an agent gets from `belay mcp`, with their settings. A group that is off is absent. */
export interface AgentTools {
  readonly plans?: PlanTools | undefined;
}

export interface PlanTools {
  /** Even a plan that only reads waits for a person. */
  readonly approvesEvery: boolean;
}
