import { canWrite } from '../grants.js';
import type { TaskLaunch } from '../launch.js';
import { isInside } from '../policy/path-glob.js';

type Task = Pick<TaskLaunch, 'grants' | 'isolation'> | undefined;

/** All paths here are real ones. */
export function mayWriteWorkspace(workspace: string, read: readonly string[], task: Task): boolean {
  return !read.includes(workspace) && (task?.grants.includes('edit') ?? true);
}

/** Why a path that the config makes writable is only readable in this launch, if it is. */
export function whyReadOnly(path: string, read: readonly string[], task: Task): string | undefined {
  if (read.includes(path)) return '`sandbox.read` names it too';
  if (!task) return undefined;
  if (!canWrite(task.grants)) return 'the task has no grant to write';
  const overlaps = (other: string) => isInside(path, other) || isInside(other, path);
  if (task.isolation && overlaps(task.isolation.checkout)) return "a plan's task may not change the checkout";
  if (task.isolation && !task.grants.includes('edit') && isInside(task.isolation.tree, path))
    return 'the task has no grant to edit';
  return undefined;
}

const SYSTEM_FOLDERS = ['/proc', '/dev', '/sys', '/run/belay'];

/** Why a folder cannot be given to a confined agent, if it cannot. */
export function whyUnmountable(path: string, own: { home: string; data: string }): string | undefined {
  if (
    path === '/' ||
    path === '/run' ||
    SYSTEM_FOLDERS.some((folder) => isInside(folder, path) && !isInside('/dev/shm', path))
  )
    return "it holds the machine's own processes, devices or sockets";
  if (path === own.home) return 'it is the home folder, in whose place the agent gets a private one';
  return isInside(own.data, path) ? "it is Belay's own data" : undefined;
}
