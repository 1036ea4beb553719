import { canWrite } from '../../grants.js';
import type { TaskReason } from '../../reasons.js';
import type { Attempt, PlanProgress, Task } from '../model/plan-state.js';
import type { Run, Session } from '../model/state.js';
import { earnsFallback } from './models.js';
import { limitReachedBy } from './spend.js';

/** A provider that fails one task is likely to fail them all. */
const TRANSIENT_RETRIES_PER_PLAN = 2;

/** Whether a task that ended for this reason gets a new process. Each reason has its own count. */
export function earnsRetry(run: Run, session: Session, task: Task, attempt: Attempt, reason: TaskReason): boolean {
  if (!run.plan || run.endReason !== null || attempt.stoppedByPerson) return false;
  if (reason === 'model_refused') return earnsFallback(session, task, attempt) && !limitReachedBy(run, session);
  // Half of a writer's change may be there already.
  if (canWrite(task.grants) && !task.retrySafe) return false;
  const used = task.retriedFor.filter((earlier) => earlier === reason).length;
  return used < retriesFor(reason, run.plan) && !limitReachedBy(run, session);
}

function retriesFor(reason: TaskReason, { budget, transientRetries }: PlanProgress): number {
  if (reason === 'stalled') return budget.retries;
  if (reason === 'transient') return Number(transientRetries < TRANSIENT_RETRIES_PER_PLAN);
  return Number(reason === 'incomplete');
}
