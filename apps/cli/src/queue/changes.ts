import type { PromptView } from '#domain/projections/views/views';
import { displayLine } from '#domain/redaction/display';
import { printResult, printNotice } from '../output/print.js';
import type { Queue } from './queue.js';

const SUBJECT_CHARS = 2000;

/** `unknown` is a prompt whose server no longer answers, and which may still be waiting. */
type Change = 'waiting' | 'changed' | 'gone' | 'unknown';

/** Changes whenever what a person sees of a prompt does. It leaves out `seq`, which moves with every event of the run. */
export function fingerprint(prompt: PromptView): string {
  return JSON.stringify({ ...prompt, seq: 0 });
}

/** Gives a function that prints how each queue differs from the one before: prompts on stdout, problems on stderr. */
export function changePrinter(json: boolean): (queue: Queue) => void {
  let shown = new Map<string, PromptView>();
  let problems: readonly string[] = [];
  const print = (change: Change, prompt: PromptView) => {
    const { id, agentId, kind, status, subject, summary } = prompt;
    const what = change === 'changed' ? `${change} (${status})` : change;
    const line = [what, id, agentId, kind, subject ?? summary].map((text) => displayLine(text, SUBJECT_CHARS));
    printResult(json, { change, ...prompt }, line.join('  '));
  };
  return (queue) => {
    const latest = new Map(queue.waiting.map(({ prompt }) => [prompt.id, prompt]));
    for (const problem of queue.problems)
      if (!problems.includes(problem)) printNotice(displayLine(problem, SUBJECT_CHARS));
    if (problems.length > 0 && queue.problems.length === 0) printNotice('All is well again.');
    for (const [id, prompt] of shown) if (!latest.has(id)) print(queue.isComplete ? 'gone' : 'unknown', prompt);
    for (const [id, prompt] of latest) {
      const before = shown.get(id);
      if (!before || fingerprint(before) !== fingerprint(prompt)) print(before ? 'changed' : 'waiting', prompt);
    }
    [shown, problems] = [latest, queue.problems];
  };
}
