import type { Choice, ShownQuestion } from '../../question.js';
import { mayBeCut } from '../../redaction/display.js';
import type { Offer } from '../model/events.js';

// What a queue of prompts asks before it sends a person's answer. Only a client knows what it has shown, so the
// supervisor cannot check that. The web app loads this file, so it stays small.

export type AnswerKind = Choice | 'type';

/** Typed text could mean yes, so a request that the policy denies takes none if it can simply be denied. */
export function isDenyOnly({ denyOnly, decisions }: Offer): boolean {
  return denyOnly && decisions.includes('deny');
}

export function offeredAnswers(prompt: Omit<Offer, 'denyOnly'> & { readonly status: string }): AnswerKind[] {
  if (prompt.status !== 'pending') return [];
  return prompt.takesText ? [...prompt.decisions, 'type'] : [...prompt.decisions];
}

/** Whether a request lacks the end of its subject or of a tool's argument, or lacks some of the arguments. */
export function isCutShort({ subject, toolCall }: Omit<ShownQuestion, 'summary'>): boolean {
  return [subject ?? '', ...Object.entries(toolCall?.arguments ?? {}).flat()].some(mayBeCut);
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
 * all that the journal holds of it, once that is fetched, and even that may be cut short.
 */
export function readingRefusal(
  answer: AnswerKind,
  { inFull, wasSeenWhole }: { readonly inFull: ShownQuestion | undefined; readonly wasSeenWhole: boolean },
): keyof typeof READING_REFUSALS | undefined {
  if (answer === 'deny') return undefined;
  if (inFull && isCutShort(inFull)) return 'cut_short';
  return wasSeenWhole ? undefined : 'not_read';
}
