import { WRITER_GRANTS } from '../../grants.js';
import type { ValidTask } from '../model/plan.js';
import { freeId, type TaskInput, validateTask, type ValidationContext } from './validate-task.js';

/** The task that prepares a fresh worktree. It may also fetch, if any task may, since it mostly installs packages. */
export function validateSetup(
  shell: string | undefined,
  written: readonly TaskInput[],
  context: ValidationContext,
): ValidTask | undefined {
  if (shell === undefined) return undefined;
  const grants = [...WRITER_GRANTS, ...context.limits.grants.filter((grant) => grant === 'fetch')];
  const input = { id: freeId('setup', written), shell, grants };
  const task = validateTask(input, 0, [input], { ...context, refuse: (_, why) => context.refuse(['setup'], why) });
  return task && { ...task, added: 'setup' };
}

export function withSetup(setup: ValidTask | undefined, tasks: readonly ValidTask[]): readonly ValidTask[] {
  if (!setup) return tasks;
  return [setup, ...tasks.map((task) => (task.dependsOn.length > 0 ? task : { ...task, dependsOn: [setup.id] }))];
}
