import type { DataOf, RunEvent } from '../model/events.js';
import type { PlanRecord, TaskRecord } from '../model/plan.js';
import { type Attempt, hasOutput, waitsOnPerson, type PlanProgress, type Task } from '../model/plan-state.js';
import type { Run, Session } from '../model/state.js';

export function beginPlan(record: PlanRecord, at: number): PlanProgress {
  return {
    ...record,
    paused: false,
    launches: 0,
    transientRetries: 0,
    spentMs: 0,
    spendingSince: at,
    status: null,
    committed: null,
  };
}

export function beginTask(record: TaskRecord): Task {
  const outcome = { status: 'succeeded', reason: 'kept', exitCode: null, blockers: [] } as const;
  // A task that is kept from an earlier run has its output already: it was copied before this run began.
  return {
    ...record,
    round: 1,
    attempts: 0,
    earlierAttempts: 0,
    retriedFor: [],
    calls: 0,
    verdict: null,
    conflicts: [],
    sentBack: 0,
    hasFallenBack: false,
    rework: null,
    durationMs: 0,
    attempt: null,
    outcome: record.kept ? outcome : null,
    output: record.kept ? { chars: null } : null,
  };
}

/** `before` is the session as the event found it. */
export function evolveTask(task: Task, event: RunEvent, before: Session, at: number): Task {
  const { type, data } = event;
  if (type === 'TaskDispatched') {
    const attempt = {
      dispatchedAt: at,
      unattendedSince: at,
      stopReason: null,
      stoppedByPerson: false,
      wasSignalled: false,
      hasCalled: false,
      gaveUp: false,
    };
    return { ...task, attempts: data.attempt, attempt, verdict: null, conflicts: [] };
  }
  if (type === 'TaskRequeued') {
    const retriedFor = [...task.retriedFor, data.reason ?? 'stalled'];
    const hasFallenBack = task.hasFallenBack || data.reason === 'model_refused';
    return { ...task, attempt: null, durationMs: data.durationMs, retriedFor, hasFallenBack };
  }
  if (type === 'VerdictGiven') return { ...task, verdict: data.verdict };
  if (type === 'TimingsDisputed') return { ...task, conflicts: data.conflicts };
  if (type === 'TaskReopened') return reopened(task, data);
  if (type === 'TaskOutputKept') return { ...task, output: { chars: data.chars } };
  if (type === 'TaskEnded') {
    const { status, reason, exitCode, blockers, durationMs } = data;
    return { ...task, attempt: null, durationMs, outcome: { status, reason, exitCode, blockers } };
  }
  if (!task.attempt) return task;
  const attended = waitsOnPerson(before) && { unattendedSince: at };
  const calls = task.calls + Number(type === 'ActionReported' && data.kind !== 'network');
  return { ...task, calls, attempt: { ...task.attempt, ...attended, ...attemptChange(task.attempt, event) } };
}

function reopened(task: Task, { work, rejections }: DataOf<'TaskReopened'>): Task {
  const hasRun = task.kept || task.attempts > 0;
  return {
    ...task,
    kept: false,
    round: task.round + Number(hasRun),
    attempts: 0,
    earlierAttempts: task.earlierAttempts + task.attempts,
    retriedFor: [],
    verdict: null,
    conflicts: [],
    sentBack: task.sentBack + Number(rejections.some(({ taskId }) => taskId === task.id)),
    rework: task.id === work ? { rejections, hasEarlierOutput: hasOutput(task) } : null,
    outcome: null,
    output: null,
  };
}

function attemptChange({ stopReason, stoppedByPerson }: Attempt, { type, data }: RunEvent): Partial<Attempt> {
  switch (type) {
    case 'StopRequested':
      return { stopReason: stopReason ?? data.reason, stoppedByPerson: stoppedByPerson || data.reason === 'stop' };
    case 'StopFailed':
      // The process survived, so whatever asked for the stop may ask again.
      return { stopReason: null };
    case 'TaskGaveUp':
      return { gaveUp: true };
    case 'ActionReported':
      return data.kind === 'network' ? {} : { hasCalled: true };
    case 'ProcessExited':
      return { wasSignalled: data.signalled ?? false };
    default:
      return {};
  }
}

/** `run` already has the event's effect on its sessions. */
export function evolvePlan(plan: PlanProgress, { type, data }: RunEvent, run: Run, at: number): PlanProgress {
  if (type === 'RunEnded') return { ...plan, paused: false, status: data.plan ?? null };
  if (type === 'WorkCommitted') return { ...plan, committed: { branch: data.branch, problem: data.problem } };
  if (type === 'TaskRequeued' && data.reason === 'transient')
    plan = { ...plan, transientRetries: plan.transientRetries + 1 };
  const paused = type === 'PlanPaused' || (plan.paused && type !== 'PlanUnpaused' && type !== 'RunEndRequested');
  const launches = plan.launches + Number(type === 'TaskDispatched');
  const isSpending = !paused || run.sessions.some(({ task }) => task?.attempt);
  const { spentMs, spendingSince } = plan;
  if (isSpending) return { ...plan, paused, launches, spendingSince: spendingSince ?? at };
  return { ...plan, paused, launches, spentMs: spentMs + at - (spendingSince ?? at), spendingSince: null };
}
