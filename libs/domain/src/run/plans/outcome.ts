import type { Run, Session } from '../model/state.js';
import type { PlanRecord, PlanStatus, TaskOutcome, TaskRecord, TaskStatus } from '../model/plan.js';
import { type EndReason, isSpendLimit, type SpendLimitReason, type TaskReason } from '../../reasons.js';
import { type Attempt, lacksBranch, type Task } from '../model/plan-state.js';

const STOPPED_FOR: Readonly<Record<EndReason, TaskReason>> = {
  completed: 'stopped',
  ended_by_operator: 'stopped',
  prompt_timeout: 'prompt_timeout',
  runner_shutdown: 'runner_shutdown',
  runner_lost: 'runner_lost',
  events_lost: 'stopped',
  submitter_ended: 'submitter_ended',
  stopped_by_submitter: 'stopped_by_submitter',
  wall_expired: 'wall_expired',
  token_limit: 'token_limit',
  cost_limit: 'cost_limit',
  unpriced: 'unpriced',
};

export function outcome(status: TaskStatus, reason: TaskReason, exitCode: number | null = null): TaskOutcome {
  return { status, reason, exitCode, blockers: [] };
}

/** What came of an attempt whose process is gone. A turn or an exit of its own outranks a stop that came with it. */
export function outcomeOfAttempt(
  { status, exit, turn, lastAnswer, error }: Session,
  task: Task,
  attempt: Attempt,
  ending: EndReason | null,
): TaskOutcome {
  const { stopReason, wasSignalled } = attempt;
  if (turn === 'finished') return outcome('succeeded', 'turn_ended');
  const hasFailed = turn === 'interrupted' || (exit && !wasSignalled && exit.exitCode !== 0);
  if (hasFailed && error && error !== 'unknown') return outcome('failed', error, wasSignalled ? null : exit?.exitCode);
  if (turn) return outcome('failed', turn === 'denied' ? 'denied' : 'turn_interrupted');
  if (status === 'lost') return outcome('failed', 'runner_lost');
  if (status === 'failed') return outcome('failed', 'launch_failed');
  if (exit && !wasSignalled) {
    const { exitCode } = exit;
    if (exitCode !== 0) return outcome('failed', 'exited', exitCode);
    if (task.kind === 'interactive') return outcome('failed', 'exited_early', exitCode);
    return task.kind === 'agent' && lastAnswer === 'deny'
      ? outcome('failed', 'denied', exitCode)
      : outcome('succeeded', 'exited', exitCode);
  }
  if (isSpendLimit(stopReason)) return outcome('cancelled', stopReason);
  if (stopReason === 'stalled') return outcome('failed', error && error !== 'unknown' ? error : 'stalled');
  return outcome('cancelled', stopReason !== 'stop' && ending ? STOPPED_FOR[ending] : 'stopped');
}

/** What becomes of a task that was still queued when the plan had to end. */
export function outcomeOfWaiting({ retriedFor }: Task, why: EndReason | SpendLimitReason | 'launch_cap'): TaskOutcome {
  const failure = retriedFor.at(-1);
  if (failure) return outcome('failed', failure);
  if (why === 'launch_cap' || why === 'wall_expired' || isSpendLimit(why)) return outcome('budget_exhausted', why);
  return outcome('cancelled', STOPPED_FOR[why]);
}

/** The `plan` field of a run's end. It is left out for a run that is not a plan. */
export function planStatusField(run: Run): { readonly plan?: PlanStatus } {
  if (!run.plan) return {};
  const status = statusOfTasks(run);
  return { plan: status === 'completed' && lacksBranch(run.plan) && needsBranch(run.plan) ? 'partial' : status };
}

export function statusOfTasks({ sessions }: Run): PlanStatus {
  // Neither an added verifier nor a setup that went well is part of the work.
  const counted = sessions.filter(
    ({ task }) => !task?.added || (task.added === 'setup' && task.outcome?.status !== 'succeeded'),
  );
  return planStatusOf(counted.map(({ task }) => task?.outcome?.status));
}

/** Release 0.1.0 made no branch, so a plan that could have been written for it completes without one. */
function needsBranch({ delivery, tasks }: PlanRecord): boolean {
  const isNewer = ({ added, review, sendBack }: TaskRecord) => (added ? added === 'setup' : (review ?? sendBack));
  return Boolean(delivery?.branch) || tasks.some(isNewer);
}

function planStatusOf(statuses: readonly (TaskStatus | undefined)[]): PlanStatus {
  if (statuses.every((status) => status === 'succeeded')) return 'completed';
  if (statuses.includes('succeeded')) return 'partial';
  return statuses.includes('cancelled') && !statuses.includes('failed') ? 'cancelled' : 'failed';
}
