import type { RunEvent } from '../run/model/events.js';
import type { Run } from '../run/model/state.js';
import { type Notice, noticeFor } from './notices.js';
import { type AgentView, agentView, type PromptView, promptView } from './views/views.js';

/** The last that is said of a prompt. It was answered or withdrawn, as the event with this `seq` tells. */
export type ClosedPromptView = Omit<PromptView, 'status'> & { readonly status: 'closed' };

export interface Changes {
  readonly agents: readonly AgentView[];
  readonly prompts: readonly (PromptView | ClosedPromptView)[];
  readonly notice: Notice | undefined;
}

/** The views that one event changes. */
export function changesBetween(before: Run | undefined, event: RunEvent, after: Run, journalFailed: boolean): Changes {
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
  return { agents, prompts, notice: before && noticeFor(before, event, after) };
}

function differ(one: object, other: object | undefined): boolean {
  return JSON.stringify(one) !== JSON.stringify(other);
}
