import { canWrite } from '../../grants.js';
import type { Assignment, TaskRecord, ValidTask } from '../model/plan.js';
import type { Attempt, Task } from '../model/plan-state.js';
import type { Session } from '../model/state.js';
import type { Pins } from './choices.js';
import { roleOf } from './roles.js';

type EarlierTask = Pick<TaskRecord, 'id' | 'assignment'>;

/** A task's own model wins. A resumed task keeps what it had, whatever the pins say now. */
export function withPinnedModel(task: ValidTask, pins: Pins, earlier: EarlierTask | undefined): ValidTask {
  const { work } = task;
  if (!('agent' in work) || work.model !== null) return task;
  const role = roleOf(task);
  const was = earlier?.assignment;
  const stands = earlier && (!was || (was.by !== 'task' && was.agent === work.agent && was.role === role));
  const model = stands
    ? was?.model
    : Object.entries(pins).find(([name]) => name.toLowerCase() === work.agent)?.[1][role];
  return model ? { ...task, work: { ...work, model }, isPinned: true } : task;
}

export function assignmentOf(
  task: ValidTask,
  { modelFallback = false }: { readonly modelFallback?: boolean },
): Assignment | undefined {
  if (!('agent' in task.work)) return undefined;
  const { agent, model } = task.work;
  const by = model === null ? 'default' : task.isPinned ? 'pin' : 'task';
  return { agent, role: roleOf(task), model, by, fallsBack: by === 'pin' || (by === 'task' && modelFallback) };
}

/** A task that can write is tried again only if its gate shows that it has done nothing yet. */
export function earnsFallback({ coverage }: Session, task: Task, { hasCalled }: Attempt): boolean {
  const isSafe = !canWrite(task.grants) || task.retrySafe || (coverage === 'actions' && !hasCalled);
  return task.assignment?.fallsBack === true && !task.hasFallenBack && isSafe;
}
