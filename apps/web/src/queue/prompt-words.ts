import type { PromptView } from '#domain/projections/views/views';
import type { PromptKind } from '#domain/question';

export const ASKS: Record<PromptKind, string> = {
  command: 'wants to run a command',
  read: 'wants to read a file',
  edit: 'wants to edit a file',
  write: 'wants to write a file',
  fetch: 'wants to fetch a page',
  network: 'wants to connect to a host',
  mcp: 'wants to call a tool',
  trust: 'asks for your trust',
  confirm: 'asks you to confirm',
  question: 'has a question',
  credential: 'needs a credential',
  other: 'is waiting',
};

/** Why the prompt cannot be answered from its card, or undefined if it can. */
export function whyUnanswerable({
  status,
  held,
  decisions,
  takesText,
  takesOptions,
  approvals,
}: PromptView): string | undefined {
  if (status === 'frozen') return 'The journal cannot be written, so this cannot be answered.';
  if (status === 'uncertain') return 'This was answered, but it is not known whether the answer reached the agent.';
  if (decisions.length > 0 || takesText || takesOptions) return undefined;
  if (approvals && !held) return 'This can only be cancelled in its terminal, with Esc or Ctrl-C.';
  return held ? 'This takes no answer. Stop the agent to end it.' : 'This can only be answered in its terminal.';
}
