import type { PromptKind } from '#domain/question';
import type { PromptView } from '#domain/projections/views/views';

export const ASKS: Record<PromptKind, string> = {
  command: 'wants to run a command',
  read: 'wants to read a file',
  edit: 'wants to edit a file',
  write: 'wants to write a file',
  fetch: 'wants to fetch a page',
  mcp: 'wants to call a tool',
  trust: 'asks for your trust',
  confirm: 'asks you to confirm',
  question: 'has a question',
  credential: 'needs a credential',
  other: 'is waiting',
};

/** Why a prompt takes no answer here, if it takes none. */
export function whyUnanswerable({ status, decisions, takesText }: PromptView): string | undefined {
  if (status === 'frozen') return 'The journal cannot be written, so this cannot be answered.';
  if (status === 'uncertain') return 'It is not known whether its answer arrived.';
  return decisions.length === 0 && !takesText ? 'This can only be answered in its terminal.' : undefined;
}
