/** The groups of tools that an agent gets from `belay mcp`, with their settings. A group that is off is absent. */
export interface AgentTools {
  /** The parts of the config by which its plans are admitted. Only the config's own library knows their shape. */
  readonly plans?: object | undefined;
  readonly notes?: true | undefined;
}
