import type { PromptView } from './views.js';

export function approvalsInWords({ needed, rule, by }: NonNullable<PromptView['approvals']>): string {
  const soFar = by.length === 0 ? 'Nobody has yet.' : `So far: ${by.join(', ')}.`;
  return `Rule "${rule}" needs ${needed} different people to allow this. ${soFar} One deny ends it.`;
}

/** For the person whose allow was not the last. */
export function countedInWords(missing: number): string {
  return `Your allow is counted. The agent waits for ${missing === 1 ? 'one more person' : `${missing} more people`}.`;
}
