import type { RunEvent } from '../run/model/events.js';
import type { Run } from '../run/model/state.js';
import { type AgentView, agentView, type PromptView, promptView } from './views/views.js';
import type { Projection } from './projection.js';

/** A prompt's final view. The event with this `seq` says whether it was answered or withdrawn. */
export type ClosedPromptView = Omit<PromptView, 'status'> & { readonly status: 'closed' };

export interface ViewChanges {
  readonly agents: readonly AgentView[];
  readonly prompts: readonly (PromptView | ClosedPromptView)[];
}

/** The views that each event changes. A journal cannot record its own failure, so the caller says if it has failed. */
export const viewChanges = {
  handle(_event: RunEvent, before: Run | undefined, after: Run, journalFailed = false): ViewChanges {
    const agents: AgentView[] = [];
    const prompts: (PromptView | ClosedPromptView)[] = [];
    for (const [index, session] of after.sessions.entries()) {
      const was = before?.sessions[index];
      // An agent has nothing to show before its first launch.
      if (!was || was === session || (session.process === 0 && !session.task)) continue;
      const agent = agentView(after, session, journalFailed);
      if (differ(agent, agentView(after, was, journalFailed))) agents.push(agent);
      const [prompt, earlier] = [promptView(after, session), promptView(after, was)];
      if (earlier && earlier.id !== prompt?.id)
        prompts.push({ ...earlier, status: 'closed', decisions: [], takesText: false });
      if (prompt && differ(prompt, earlier)) prompts.push(prompt);
    }
    return { agents, prompts };
  },
} satisfies Projection<ViewChanges>;

function differ(one: object, other: object | undefined): boolean {
  return JSON.stringify(one) !== JSON.stringify(other);
}
