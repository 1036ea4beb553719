import type { ReviewVerdict, TaskOutcome } from '../model/plan.js';
import type { Task } from '../model/plan-state.js';

export const VERDICT_REQUEST =
  'You are reviewing. Give your findings, and end your last message with a line that is exactly `VERDICT: APPROVE` or `VERDICT: REJECT`. Reject if anything must change first, and say what.';

/** The last line that says anything, without the emphasis that a model may put around it. */
export function lastLineOf(text: string): string {
  const line = text.split('\n').findLast((each) => /[^\s`]/.test(each)) ?? '';
  return line.replaceAll(/[*_`]|^\s*#+/g, '').trim();
}

/** Only a whole last line counts, so neither prose nor a verdict that is quoted from another task can pass for one. */
export function verdictIn(text: string): ReviewVerdict | undefined {
  const [, word] = /^verdict: *(approved?|reject(?:ed)?)\.?$/.exec(lastLineOf(text).toLowerCase()) ?? [];
  return word === undefined ? undefined : word.startsWith('approve') ? 'approved' : 'rejected';
}

/** A review that ran to its end succeeds only if it approved. One that was denied its last call can still reject. */
export function withVerdict(result: TaskOutcome, { review, verdict }: Task): TaskOutcome {
  if (result.reason === 'denied' && verdict === 'rejected') return { ...result, reason: verdict };
  if (!review || result.status !== 'succeeded') return result;
  return { ...result, status: verdict === 'approved' ? 'succeeded' : 'failed', reason: verdict ?? 'no_verdict' };
}
