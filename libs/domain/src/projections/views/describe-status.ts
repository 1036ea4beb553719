import type { AgentView } from './views.js';

export function describeStatus({ status, activity, exitCode, signal, frozen, task }: AgentView): string {
  if (task) return task.inWords;
  const detail = signal ?? exitCode ?? (status === 'running' && activity !== 'unknown' ? activity : null);
  return `${status}${detail === null ? '' : ` (${detail})`}${frozen ? ', FROZEN' : ''}`;
}
