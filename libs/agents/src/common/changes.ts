import type { Change, Question } from '#domain/question';

// Each of these reads a tool's arguments, and gives no change if they are not text.

export function replacement(before: unknown, after: unknown, everywhere?: unknown): Change[] {
  const isText = typeof before === 'string' && typeof after === 'string';
  return isText ? [{ before, after, everywhere: Boolean(everywhere) }] : [];
}

export const wholeFile = (content: unknown): Change[] => (typeof content === 'string' ? [{ content }] : []);

export const patching = (patch: unknown): Change[] => (typeof patch === 'string' ? [{ patch }] : []);

export function withChanges(question: Question | undefined, changes: readonly Change[]): Question | undefined {
  const isChange = question?.kind === 'edit' || question?.kind === 'write';
  return isChange && changes.length > 0 ? { ...question, changes } : question;
}
