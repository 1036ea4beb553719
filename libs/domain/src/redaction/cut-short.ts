import type { ShownQuestion } from '../question.js';
import { mayBeCut } from './display.js';

/** Whether a request lacks the end of its subject or of a tool's argument, or lacks some of the arguments. */
export function isCutShort({ subject, toolCall }: Omit<ShownQuestion, 'summary'>): boolean {
  return [subject ?? '', ...Object.entries(toolCall?.arguments ?? {}).flat()].some(mayBeCut);
}
