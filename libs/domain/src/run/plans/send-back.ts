import type { DecisionDraft } from '../evolve/decision-draft.js';
import { hasOutput, hasRejected, isOutputPending, type Task } from '../model/plan-state.js';
import type { Run } from '../model/state.js';
import type { Dependency } from './briefing.js';
import { withDependents } from './order.js';

const tasksOf = ({ sessions }: Run) => sessions.flatMap(({ task }) => task ?? []);

/**
 * Reopens each task whose work was rejected, with all that depend on it, since their results are of the rejected work.
 * That waits until none of them runs. Returns the tasks that must neither start nor be skipped meanwhile.
 */
export function sendBackRejectedWork(draft: DecisionDraft): Set<string> {
  const held = new Set<string>();
  if (draft.run.endReason !== null) return held;
  const targets = new Set(tasksOf(draft.run).flatMap((task) => (sendsBack(task) && task.sendBack?.to) || []));
  // In the plan's order, so that work which itself rests on rejected work goes back only as part of that.
  for (const { id: work, outcome } of tasksOf(draft.run).filter(({ id }) => targets.has(id))) {
    const affected = withDependents(tasksOf(draft.run), work);
    const rejecting = affected.filter((task) => sendsBack(task) && task.sendBack?.to === work);
    if (rejecting.length === 0 || held.has(work) || outcome?.status !== 'succeeded') continue;
    if (affected.some((task) => task.attempt ?? isOutputPending(task, draft.run))) {
      for (const { id } of affected) held.add(id);
      continue;
    }
    const rejections = rejecting.map((task) => ({ taskId: task.id, hasOutput: hasOutput(task) }));
    // A task that a person has stopped stays stopped.
    for (const { id } of affected.filter((task) => task.outcome && task.outcome.status !== 'cancelled'))
      draft.add({ type: 'TaskReopened', data: { agentId: id, work, rejections } });
  }
  return held;
}

/** What a task that has to mend its work is told besides its dependencies' output. */
export function findingsFor(run: Run, { id, rework }: Task): Dependency[] {
  if (!rework) return [];
  const isCommand = (taskId: string) => tasksOf(run).some((task) => task.id === taskId && task.kind === 'command');
  return [
    ...rework.rejections.map((each): Dependency => ({
      ...each,
      isComplete: true,
      about: isCommand(each.taskId) ? 'check' : 'review',
    })),
    { taskId: id, isComplete: true, hasOutput: rework.hasEarlierOutput, about: 'itself' },
  ];
}

function sendsBack(task: Task): boolean {
  return hasRejected(task) && task.sentBack < (task.sendBack?.times ?? 0);
}
