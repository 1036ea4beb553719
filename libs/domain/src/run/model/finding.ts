import type { NotWrittenReason } from '../../reasons.js';

/** What the runner knows about a delivery. Once it has said so, it never writes that delivery again. */
export type Finding =
  | { readonly verdict: 'written' }
  | { readonly verdict: 'not_written'; readonly reason: NotWrittenReason }
  | { readonly verdict: 'partial'; readonly reason: 'cut_short' | 'screen_changed' }
  | {
      readonly verdict: 'unknown';
      readonly reason: 'attempt_without_result' | 'other_ledger' | 'other_boot' | 'runner_given_up';
    };

export const OUTCOMES = ['applied', 'fallback_stale', 'fallback_unsupported', 'fallback_delivery_uncertain'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export function notWritten(reason: NotWrittenReason): Finding {
  return { verdict: 'not_written', reason };
}

export function isCertain(finding: Finding): boolean {
  return finding.verdict === 'written' || finding.verdict === 'not_written';
}

/** True for the one finding that does not come from the runner. */
export function isGivenUp(finding: Finding | null): boolean {
  return finding?.verdict === 'unknown' && finding.reason === 'runner_given_up';
}

/** Null stands for a runner that did not reply. */
export function outcomeOf(finding: Finding | null): Outcome {
  if (finding?.verdict === 'written') return 'applied';
  if (finding?.verdict !== 'not_written') return 'fallback_delivery_uncertain';
  return finding.reason === 'unsupported' ? 'fallback_unsupported' : 'fallback_stale';
}
