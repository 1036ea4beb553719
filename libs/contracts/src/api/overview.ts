import type { Role } from '#domain/actor';
import type { AgentView, PromptView, RunView } from '#domain/projections/views/views';

/** One open socket, and the terminal that it shows, if any. */
export interface Presence {
  readonly name: string;
  readonly role: Role;
  readonly connection: string;
  readonly terminal: { readonly runId: string; readonly agentId: string } | null;
}

/** All that is live. It is always sent whole, so that a lost or late message cannot bring back what has ended. */
export interface Overview {
  readonly runs: readonly RunView[];
  readonly agents: readonly AgentView[];
  /** What waits on a person, oldest first. */
  readonly prompts: readonly PromptView[];
  readonly present: readonly Presence[];
  /** The services that do not answer. Without the projector nothing is known, and the lists are empty. */
  readonly unavailable: readonly ('projector' | 'supervisor' | 'runner')[];
}
