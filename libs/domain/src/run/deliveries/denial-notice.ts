import type { Question } from '../../question.js';
import { displayLine } from '../../redaction/display.js';

const SUMMARY_CHARS = 200;

/**
 * A denial as a message of its own. It names the request, which some agents drop from their history. After an `@` an
 * agent would attach a file unjudged.
 */
export function denialNotice({ summary }: Pick<Question, 'summary'>, message: string): string {
  const request = displayLine(summary, SUMMARY_CHARS).replaceAll('@', '(at)');
  return `Your request ${JSON.stringify(request)} was not carried out. ${displayLine(message, Infinity)}`;
}
