import { canWrite } from '../../grants.js';
import type { ValidTask, TaskRecord } from '../model/plan.js';

/** The text that is hashed into a task's identity. Each field has a tag and a length, so no two tasks share it. */
export function identityText(task: ValidTask, place: { readonly cwd: string; readonly base: string | null }): string {
  const { work } = task;
  const variables = Object.entries(task.env).map(([name, value]) => `${name}=${value}`);
  const each = (tag: string, values: readonly string[]) => values.map((value) => `${tag}:${value.length}:${value}`);
  return [
    ...('argv' in work
      ? each('argv', work.argv)
      : [...each('agent', [work.agent]), ...each('prompt', [work.prompt]), ...each('model', [work.model ?? ''])]),
    ...each('grant', task.grants.toSorted()),
    ...each('dependency', task.dependsOn),
    ...each('cwd', [place.cwd]),
    ...each('env', variables.sort()),
    ...each('base', [place.base ?? '']),
    ...each('effort', task.effort ? [task.effort] : []),
    ...each('instructions', task.instructions === undefined ? [] : [String(task.instructions)]),
    ...each('review', task.review ? ['true'] : []),
  ].join('');
}

export interface EarlierTask {
  readonly id: string;
  readonly identity: string | undefined;
  /** It succeeded, and its output is still there to brief others. */
  readonly succeeded: boolean;
}

/** The tasks that need not run again. `hasTree` says whether the worktree with their changes still exists. */
export function keptTasks(
  tasks: readonly Omit<TaskRecord, 'kept'>[],
  earlier: readonly EarlierTask[],
  hasTree: boolean,
): Set<string> {
  const kept = new Set<string>();
  for (const { id, identity, dependsOn, grants } of tasks) {
    const stands = earlier.some((was) => was.id === id && was.succeeded && was.identity === identity);
    if (stands && (hasTree || !canWrite(grants)) && dependsOn.every((other) => kept.has(other))) kept.add(id);
  }
  return kept;
}
