import { displayLine } from '../../redaction/display.js';
import type { TaskView } from './plan-view.js';

const MODEL_CHARS = 200;

/** How often the task has run and has sent work back. Empty for one that has run once. */
export function roundsInWords({ round, sentBack, sendBack }: TaskView): string[] {
  return [
    ...(round > 1 ? [`round ${round}`] : []),
    ...(sendBack && sentBack > 0 ? [`sent ${sendBack.to} back ${sentBack} of ${sendBack.times} times`] : []),
  ];
}

/** The model that was asked for, unless it is the one that ran. */
export function askedModelInWords({ assignment, hasFallenBack, reason, usage }: TaskView): string[] {
  if (!assignment?.model) return [];
  const model = displayLine(assignment.model, MODEL_CHARS);
  if (hasFallenBack) return [`on the default model since ${model} was refused`];
  return usage.models.includes(assignment.model) && reason !== 'model_refused' ? [] : [`asked for ${model}`];
}
