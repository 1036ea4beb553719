import type { TaskOutcome } from '../model/plan.js';
import type { Attempt } from '../model/plan-state.js';
import { lastLineOf } from './verdict.js';

export const BLOCKED_REQUEST =
  'If you cannot finish the task, say why, and end your last message with a line that is exactly `STATUS: BLOCKED`. Finding that there is nothing to report is finishing it.';

/** Only that whole last line counts. Prose is not searched, since an honest "not found" reads like giving up. */
export function hasGivenUp(lastMessage: string): boolean {
  return /^status: *blocked\.?$/i.test(lastLineOf(lastMessage));
}

export function unlessGivenUp(result: TaskOutcome, { gaveUp }: Attempt): TaskOutcome {
  return gaveUp && result.status === 'succeeded' ? { ...result, status: 'failed', reason: 'incomplete' } : result;
}
