import type { RunEvent } from '../run/model/events.js';
import type { Run } from '../run/model/state.js';
import { type AgentView, agentView, type PromptView, promptViews } from './views/views.js';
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
      const [now, earlier] = [promptViews(after, session), promptViews(after, was)];
      for (const view of earlier.filter((each) => !sameAs(each, now)))
        prompts.push({ ...view, status: 'closed', decisions: [], takesText: false, takesOptions: false });
      prompts.push(...now.filter((view) => differ(view, sameAs(view, earlier))));
    }
    return { agents, prompts };
  },
} satisfies Projection<ViewChanges>;

function sameAs({ id }: PromptView, views: readonly PromptView[]): PromptView | undefined {
  return views.find((view) => view.id === id);
}

function differ(one: object, other: object | undefined): boolean {
  return JSON.stringify(one) !== JSON.stringify(other);
}
