import { planWrites } from '../../grants.js';
import { commandLine } from '../../launch.js';
import { displayLine } from '../../redaction/display.js';
import { redactCommand } from '../../redaction/redact-command.js';
import type { Redactor } from '../../redaction/redactor.js';
import type { ValidPlan, ValidTask } from '../../run/model/plan.js';
import { DEFAULT_BUDGET } from '../../run/plans/limits.js';
import { smallTotalWarning } from '../../run/plans/validate-spend.js';
import { limitsInWords } from './describe-usage.js';

/** Few enough that the card fits on one screen with the question that follows it. */
const TASKS_SHOWN = 12;
const SUMMARY_CHARS = 160;

export interface CardOptions {
  readonly path: string;
  readonly detached: boolean;
  readonly redactor: Redactor;
  /** Shows every task, with nothing cut. */
  readonly whole?: boolean;
}

/** The summary that a user approves. It is made from the admitted plan, so it shows the limits that will hold. */
export function planCard(plan: ValidPlan, { path, detached, redactor, whole = false }: CardOptions): string {
  const { name, description, budget, tasks, labels } = plan;
  const shown = whole ? tasks : tasks.slice(0, TASKS_SHOWN);
  const line = (text: string) => displayLine(text, whole ? Infinity : SUMMARY_CHARS);
  const wall = `${limitInWords(budget.wallMs)}${budget.wallMs === DEFAULT_BUDGET.wallMs ? ' (the default)' : ''}`;
  const warning = smallTotalWarning(plan);
  const writes = planWrites(plan);
  const isCut =
    !whole &&
    shown.some((task) => line(summaryOf(task, redactor)) !== displayLine(summaryOf(task, redactor), Infinity));
  return [
    `Plan ${line(name)}: ${tasks.length} task${tasks.length === 1 ? '' : 's'}, from ${line(path)}`,
    ...(description.trim() ? [`  ${line(redactor.redact(description.trim()))}`] : []),
    `  workers: up to ${budget.workers}   wall: ${wall}   stall: ${limitInWords(budget.stallMs)}   retries: ${budget.retries}   tokens and cost: ${limitsInWords(budget) || 'no limit'}`,
    ...(warning ? [`  WARNING: ${warning}`] : []),
    writes
      ? `  It WRITES, in a git worktree made from HEAD, and commits its work to ${plan.branch === undefined ? 'a new branch' : `the new branch ${plan.branch}`}.`
      : '  It says that it only reads, and runs in this folder.',
    ...(labels.length > 0 ? [`  It needs a runner with: ${labels.join(', ')}`] : []),
    ...(plan.adjusted?.notes ?? []).map((note) => `  ${displayLine(note, Infinity)}.`),
    ...(detached ? ['  It runs DETACHED, with nobody watching.'] : []),
    '',
    ...shown.flatMap((task) => [`  ${heading(task)}`, `    │ ${line(summaryOf(task, redactor))}`]),
    ...(shown.length < tasks.length
      ? [`  … and ${tasks.length - shown.length} more, which \`belay plan show\` lists`]
      : isCut
        ? ['  Lines that end in … are cut. `belay plan show` has them whole.']
        : []),
  ].join('\n');
}

/** Not rounded, since the user approves this figure. */
function limitInWords(ms: number): string {
  if (ms % 3_600_000 === 0) return `${ms / 3_600_000} h`;
  return ms % 60_000 === 0 ? `${ms / 60_000} min` : `${ms / 1000} s`;
}

function heading({ id, dependsOn, needs, grants, review, sendBack }: ValidTask): string {
  const after = dependsOn.length > 0 ? `  after ${dependsOn.join(needs === 'any' ? ' or ' : ', ')}` : '';
  const notes = [review && 'a review', sendBack && `sends ${sendBack.to} back up to ${sendBack.times} times`];
  return `${id}${after}  [${grants.join(', ') || 'no grants'}]  ${notes.filter(Boolean).join(', ')}`.trimEnd();
}

/** Variables can change what a program does, so their names are shown too. */
function summaryOf({ work, cwd, env, effort, isPinned }: ValidTask, redactor: Redactor): string {
  const setting = [
    ...(cwd === '.' ? [] : [`in ${cwd}`]),
    ...(Object.keys(env).length > 0 ? [`with ${Object.keys(env).join(', ')}`] : []),
  ];
  const where = setting.length > 0 ? `(${setting.join('; ')}) ` : '';
  if (!('argv' in work)) {
    const choices = [work.model, isPinned && 'pinned', effort && `${effort} effort`].filter(Boolean).join(', ');
    return `${where}${work.agent}${choices && ` (${choices})`}: ${redactor.redact(work.prompt.trim())}`;
  }
  const [program, flag, script] = work.argv;
  const isScript = program === '/bin/sh' && flag === '-c' && work.argv.length === 3;
  return `${where}$ ${redactCommand(isScript ? (script ?? '').trim() : commandLine(work.argv), redactor)}`;
}
