import { isAlive } from '../../run/model/state.js';
import type { AgentView } from './views.js';

/** Whether the agent has a process, and so can be stopped and cannot be started. */
export function isAgentAlive({ status }: Pick<AgentView, 'status'>): boolean {
  return status === 'waiting' || (status !== 'queued' && status !== 'not_run' && isAlive({ status }));
}

export function describeStatus({ status, activity, exitCode, signal, frozen, task }: AgentView): string {
  if (task) return task.inWords;
  const detail = signal ?? exitCode ?? (status === 'running' && activity !== 'unknown' ? activity : null);
  return `${status}${detail === null ? '' : ` (${detail})`}${frozen ? ', FROZEN' : ''}`;
}
