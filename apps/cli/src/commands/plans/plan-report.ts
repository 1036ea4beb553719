import { commandLine } from '#domain/launch';
import { durationInWords } from '#domain/projections/timeline';
import { branchAdviceOf, commitInWords, diffstatOf } from '#domain/projections/views/describe-branch';
import { doubtsAbout } from '#domain/projections/views/describe-checks';
import { planSpendInWords, workInWords } from '#domain/projections/views/describe-usage';
import { askedModelInWords, roundsInWords } from '#domain/projections/views/describe-task';
import type { PlanView, TaskView } from '#domain/projections/views/plan-view';
import { taskReasonInWords, taskStatusInWords } from '#domain/reasons';
import { displayLine } from '#domain/redaction/display';
import type { LastWords } from '#domain/run/plans/last-words';
import { type Colour, paint } from '../../output/print.js';
import { MARGIN } from '../../output/prompt-card.js';

const PATH_CHARS = 1000;
const COLOURS: Partial<Record<TaskView['status'], Colour>> = {
  succeeded: 'green',
  failed: 'red',
  waiting: 'yellow',
  running: 'bold',
};

/** Skips and cancellations are not errors, so only a failure is red. */
export function taskLines(tasks: readonly TaskView[], all: readonly TaskView[] = tasks): string[] {
  const width = Math.max(...all.map(({ id }) => id.length));
  const stateWidth = Math.max('succeeded'.length, ...tasks.map(({ status }) => taskStatusInWords(status).length));
  return tasks.map((task) => {
    const { id, status, attempts, durationMs, since } = task;
    const tookMs = durationMs + (since === null ? 0 : Date.now() - Date.parse(since));
    const details = [
      attempts > 0 && durationInWords(tookMs),
      attempts > 1 && `attempt ${attempts}`,
      taskReasonInWords(task),
      ...roundsInWords(task),
      ...askedModelInWords(task),
      ...workInWords(task),
    ];
    const state = paint(COLOURS[status] ?? 'dim', taskStatusInWords(status).padEnd(stateWidth));
    return `  ${id.padEnd(width)}  ${state}  ${details.filter(Boolean).join(', ')}`.trimEnd();
  });
}

export function planReport(plan: PlanView, lastWords: readonly LastWords[]): string {
  const { runId, name, status, paused, tasks, cutByBudget, isolation, outputs, submitter } = plan;
  const succeeded = tasks.filter((task) => task.status === 'succeeded').length;
  const verdict = status === 'not_finished' ? `not finished${paused ? ', and paused' : ''}` : status;
  const failed = tasks.find((task) => task.status === 'failed' && task.reason !== 'launch_failed');
  const shown = (path: string) => displayLine(commandLine([path]), PATH_CHARS);
  return [
    `Plan ${name} (run ${runId}): ${paint(status === 'completed' ? 'green' : 'bold', verdict)}. ${succeeded} of ${tasks.length} task${tasks.length === 1 ? '' : 's'} succeeded.`,
    ...(submitter ? [`Submitted by ${displayLine(submitter.agentId, PATH_CHARS)}, of run ${submitter.runId}.`] : []),
    ...(cutByBudget.length > 0
      ? [paint('yellow', `Tasks that the budget cut short or never started: ${cutByBudget.join(', ')}`)]
      : []),
    ...doubtsAbout(plan).map((doubt) => paint('yellow', doubt)),
    '',
    ...taskLines(tasks).flatMap((line, at) => [
      line,
      ...quoted(lastWords.find(({ taskId }) => taskId === tasks[at]?.id)),
    ]),
    '',
    ...timesOf(plan),
    ...[planSpendInWords(plan)].filter(Boolean),
    ...(isolation?.tree ? [`Worktree: ${shown(isolation.tree)}`] : []),
    ...(outputs && tasks.some(({ hasOutput }) => hasOutput) ? [`Outputs: ${shown(outputs)}`] : []),
    ...branchOf(plan),
    ...(failed ? [`See why: belay replay ${runId} --screen ${failed.id}`] : []),
    ...(status === 'completed' || status === 'not_finished' || submitter
      ? []
      : [`Run what is left: belay plan resume ${runId}`]),
  ]
    .join('\n')
    .trimEnd();
}

/** No quoted line can pass for one of the report's own, or for a command to the CI system that reads it. */
function quoted(words: LastWords | undefined): string[] {
  return words?.lines.map((line) => `  ${MARGIN}${line}`) ?? [];
}

function branchOf(plan: PlanView): string[] {
  const { committed } = plan;
  if (!committed) return [];
  return ['', commitInWords(committed), ...diffstatOf(committed).map((line) => MARGIN + line), ...branchAdviceOf(plan)];
}

function timesOf(plan: PlanView): string[] {
  const { elapsedMs, sequentialMs, criticalPath, criticalPathMs, speedUpCeiling, budget } = plan;
  if (elapsedMs === null) return [];
  const elapsed = `Took ${durationInWords(elapsedMs)} with ${workersInWords(budget)}.`;
  if (speedUpCeiling === null) return [elapsed];
  const path = `critical path ${durationInWords(criticalPathMs)} (${criticalPath.join(' → ')})`;
  return [
    elapsed,
    `All tasks ${durationInWords(sequentialMs)}, ${path}: at best ${speedUpCeiling.toFixed(2)}× faster than one worker.`,
  ];
}

export function workersInWords({ workers, requestedWorkers }: PlanView['budget']): string {
  const capped =
    workers < requestedWorkers ? ` (${requestedWorkers} were asked for, and the runner has too few cores)` : '';
  return `${workers} worker${workers === 1 ? '' : 's'}${capped}`;
}
