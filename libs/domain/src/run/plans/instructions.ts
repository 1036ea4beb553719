import type { Grant } from '../../grants.js';
import type { TaskLaunch } from '../../launch.js';
import type { ValidTask } from '../model/plan.js';
import { countInWords } from '../usage/amounts.js';
import { BLOCKED_REQUEST } from './giving-up.js';
import { VERDICT_REQUEST } from './verdict.js';

const EVIDENCE = [
  'Read the code before you answer, and cite the file and line for each claim about it.',
  '"Not found" is an answer: say where you looked.',
  'Report only numbers that you measured.',
  'If you rely on a passing test, say what it would still pass with.',
  'List any requirements that you lowered, and apart from them any that conflict.',
];

function rulesFor(grants: readonly Grant[]): string {
  const reach = grants.includes('edit')
    ? 'Make the changes that the task needs, and name the files that you changed.'
    : `Change no file${grants.includes('command') ? '' : ', and run only commands that read'}.`;
  return ['How to work and report, unless the task asks otherwise:', reach, ...EVIDENCE].join('\n- ');
}

/** A program that Belay does not know may be no model, and may take its prompt for a name or a path. */
export function skipsRules({ instructions, review }: ValidTask, adapter: string): boolean {
  return !(instructions ?? review ?? adapter !== 'generic');
}

/** What Belay tells an agent after its prompt and its briefing. */
export function instructionsFor(task: TaskLaunch): string {
  const { review, grants, maxTokens } = task;
  const cap =
    maxTokens &&
    `You will be stopped once this task has used ${countInWords(maxTokens)} tokens, counting the whole input of every request, cached or not. Keep your reading narrow, and answer before then.`;
  const told = task.skipsRules ? [cap] : [rulesFor(grants), cap, BLOCKED_REQUEST];
  return [...told, review && VERDICT_REQUEST].filter(Boolean).join('\n\n');
}
