import type { Choice, ShownQuestion } from '../../question.js';
import { isCutShort } from '../../redaction/cut-short.js';
import { mayBeCut } from '../../redaction/display.js';
import type { Offer } from '../model/events.js';

// What a queue of prompts asks before it sends a person's answer. Only a client knows what has been in sight on its
// screen, so the supervisor cannot check that. The web app loads this file, so it stays small.

export type AnswerKind = Choice | 'type' | 'choose';

/** Typed text could mean yes, so a request that the policy denies takes none if it can simply be denied. */
export function isDenyOnly({ denyOnly, decisions }: Offer): boolean {
  return denyOnly && decisions.includes('deny');
}

export function offeredAnswers(
  prompt: Omit<Offer, 'denyOnly'> & { readonly status: string; readonly takesOptions: boolean },
): AnswerKind[] {
  if (prompt.status !== 'pending') return [];
  const { decisions, takesOptions, takesText } = prompt;
  // A menu that has decisions has only Yes and No, which those already are.
  const chooses = takesOptions && decisions.length === 0;
  return [...decisions, ...(chooses ? (['choose'] as const) : []), ...(takesText ? (['type'] as const) : [])];
}

/** Whether a list's short form of a request may lack some of it. The summary counts only if there is no subject. */
export function mayBeShortened(listed: ShownQuestion): boolean {
  return isCutShort(listed) || mayBeCut(listed.subject ?? listed.summary);
}

export const READING_REFUSALS = {
  cut_short: 'This is cut short here, so it can be allowed only in its terminal.',
  not_read: 'Nothing was sent, as there is more of it. Read to its end, then press the key again.',
};

/**
 * Nobody should agree to what they have not read to its end, so until then a request can only be denied. `inFull` is
 * all that can be had of it, once that is fetched, and even that may be cut short.
 */
export function readingRefusal(
  answer: AnswerKind,
  { inFull, wasSeenWhole }: { readonly inFull: { readonly cut: boolean } | undefined; readonly wasSeenWhole: boolean },
): keyof typeof READING_REFUSALS | undefined {
  if (answer === 'deny') return undefined;
  if (inFull?.cut) return 'cut_short';
  return wasSeenWhole ? undefined : 'not_read';
}
