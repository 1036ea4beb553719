import { endRun, launch, requestStop, relaunchRefusal } from '../processes/processes.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import { isAlive, type Run, type Session, sessionOf } from '../model/state.js';
import { haveTasksEnded, pendingCommit } from './branch.js';
import type { Dependency } from './briefing.js';
import { unlessGivenUp } from './giving-up.js';
import { earnsRetry } from './retries.js';
import { limitReachedBy, stopTasksPastLimits } from './spend.js';
import { outcome, outcomeOfAttempt, outcomeOfWaiting } from './outcome.js';
import { sendBackRejectedWork } from './send-back.js';
import { launchesOf } from '../usage/charges.js';
import { withVerdict } from './verdict.js';
import type { TaskOutcome } from '../model/plan.js';
import { type Attempt, hasOutput, isOutputPending, type Task, wallEndsAt } from '../model/plan-state.js';

/** The scheduler: what follows for a plan's tasks from the state and the time. */
export function schedule(draft: DecisionDraft): void {
  const { plan, sessions, hosting } = draft.run;
  if (!plan) return;
  if (!hosting) endRun(draft, 'runner_lost');
  if ((planActsAt(draft.run) ?? Infinity) <= draft.now) endRun(draft, 'wall_expired');
  for (const session of sessions) {
    const { task } = session;
    if (task?.attempt) advanceAttempt(draft, session, task, task.attempt);
  }
  const held = sendBackRejectedWork(draft);
  // Work that is sent back changes the shares.
  stopTasksPastLimits(draft);
  // Tasks come after their dependencies, so one pass skips everything that depends on a failure.
  for (const session of draft.run.sessions) {
    const { task } = session;
    if (task && !task.attempt && !task.outcome && !held.has(task.id)) advanceQueuedTask(draft, session, task);
  }
}

export function planActsAt({ plan, endReason, sessions }: Run): number | undefined {
  return plan && endReason === null && sessions.some(({ task }) => !task?.outcome) ? wallEndsAt(plan) : undefined;
}

export function isPlanOver(run: Run): boolean {
  return haveTasksEnded(run) && !pendingCommit(run);
}

/** The dependencies that have something to pass on, in the order in which they were declared. */
export function dependenciesOf(run: Run, { dependsOn }: Task): Dependency[] {
  return dependsOn.flatMap((taskId) => {
    const task = sessionOf(run, taskId)?.task;
    if (!task || task.added === 'setup') return [];
    const isComplete = task.outcome?.status === 'succeeded';
    const passesOutputOn = isComplete || (task.outcome?.status === 'cancelled' && task.output?.chars);
    return passesOutputOn ? [{ taskId, isComplete, hasOutput: hasOutput(task) }] : [];
  });
}

function advanceAttempt(draft: DecisionDraft, session: Session, task: Task, attempt: Attempt): void {
  if (isAlive(session)) {
    const isDone = session.turn !== null && attempt.stopReason === null && session.status === 'running';
    if (isDone && !session.delivery) requestStop(draft, session, { reason: 'turn_ended' });
    return;
  }
  const { endReason } = draft.run;
  const result = withVerdict(unlessGivenUp(outcomeOfAttempt(session, task, attempt, endReason), attempt), task);
  const durationMs = task.durationMs + draft.now - attempt.dispatchedAt;
  const { reason } = result;
  if (earnsRetry(draft.run, session, task, attempt, reason)) {
    draft.add({ type: 'TaskRequeued', data: { agentId: task.id, attempts: task.attempts, durationMs, reason } });
  } else endTask(draft, { ...task, durationMs }, result);
}

function advanceQueuedTask(draft: DecisionDraft, session: Session, task: Task): void {
  const { run } = draft;
  if (!run.plan) return;
  if (run.endReason !== null) return endTask(draft, task, outcomeOfWaiting(task, run.endReason));
  const dependencies = task.dependsOn.flatMap((id) => sessionOf(run, id)?.task ?? []);
  if (dependencies.some((other) => !other.outcome || isOutputPending(other, run))) return;
  const blockers = dependencies.filter((other) => other.outcome?.status !== 'succeeded').map(({ id }) => id);
  const isBlocked = blockers.length > 0 && (task.needs === 'all' || dependenciesOf(run, task).length === 0);
  if (isBlocked) return endTask(draft, task, { ...outcome('dependency_failed', 'blocked'), blockers });

  const limit = limitReachedBy(run, session);
  if (limit) return endTask(draft, task, outcomeOfWaiting(task, limit));
  const { budget, paused } = run.plan;
  if (launchesOf(run) >= budget.launches) return endTask(draft, task, outcomeOfWaiting(task, 'launch_cap'));
  // A worker is busy until its output is kept, or a later task would overtake the one that waits for that output.
  const busy = run.sessions.filter(({ task: other }) => other && (other.attempt ?? isOutputPending(other, run))).length;
  if (paused || busy >= budget.workers || relaunchRefusal(draft, session)) return;
  draft.add({ type: 'TaskDispatched', data: { agentId: task.id, attempt: task.attempts + 1 } });
  launch(draft, session);
}

function endTask(draft: DecisionDraft, { id, attempts, durationMs }: Task, result: TaskOutcome): void {
  draft.add({ type: 'TaskEnded', data: { agentId: id, ...result, attempts, durationMs } });
}
