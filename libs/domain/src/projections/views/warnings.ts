import { READING_REFUSALS } from '../../run/prompts/answerable.js';
import type { PromptView } from './views.js';
import { approvalsInWords } from './describe-approvals.js';

/** What a person must know before they answer. `toLook` says how to see the agent's screen. */
export function warningsOf(prompt: PromptView, toLook = ''): string[] {
  return [...(prompt.approvals ? [approvalsInWords(prompt.approvals)] : []), ...requestWarnings(prompt, toLook)];
}

function requestWarnings(prompt: PromptView, toLook: string): string[] {
  const { subject, exact, held, screenDisagrees, notTakenOf, takesText, menu } = prompt;
  if (prompt.kind === 'network') return ['Your answer holds for every connection there, until the agent ends.'];
  if (held) return exact ? [] : ['Belay could not read all of this call, so it may do more than is shown.'];
  return [
    subject !== null && !exact && `This may be incomplete, as it was read off the screen. ${toLook}`,
    menu?.hasMore && 'The list may go on beyond these. Name any other option by its exact label.',
    screenDisagrees && `The agent's screen shows something else. ${toLook}`,
    notTakenOf !== null &&
      (takesText
        ? `This was answered once, but the question stayed. If it shows that answer, it wants only Enter. ${toLook}`
        : 'This was answered once, but the dialog stayed. The first key may still be queued.'),
  ].flatMap((warning) => (warning ? warning.trimEnd() : []));
}

/** Why a queue does not send an answer. A held prompt has no dialog in which the rest of it could be read. */
export function readingRefusalInWords(refusal: keyof typeof READING_REFUSALS, { held }: PromptView): string {
  return refusal === 'cut_short' && held
    ? 'This is cut short, since all of it cannot be shown, so it can only be denied.'
    : READING_REFUSALS[refusal];
}
