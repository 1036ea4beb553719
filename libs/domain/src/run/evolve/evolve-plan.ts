import type { DataOf, RunEvent } from '../model/events.js';
import { isFrozen, type Run, type Session } from '../model/state.js';
import type { PlanRecord, PlanStatus, TaskOutcome, TaskRecord, TurnEnd } from '../model/plan.js';

export interface PlanProgress extends PlanRecord {
  readonly paused: boolean;
  readonly launches: number;
  /** The wall budget that was used before `spendingSince`, which is null while the plan is paused with nothing running. */
  readonly spentMs: number;
  readonly spendingSince: number | null;
  readonly status: PlanStatus | null;
}

export interface Task extends TaskRecord {
  readonly attempts: number;
  /** Of the attempts that are over. */
  readonly durationMs: number;
  /** From its dispatch until what came of that attempt is journaled. */
  readonly attempt: Attempt | null;
  readonly outcome: TaskOutcome | null;
  /** What the runner kept of its output. Null until it says. */
  readonly output: { readonly chars: number | null } | null;
}

export interface Attempt {
  readonly dispatchedAt: number;
  /** When it last stopped waiting on a person. */
  readonly unattendedSince: number;
  readonly lastAnswer: 'allow' | 'deny' | 'ask' | 'unknown' | null;
  readonly turn: TurnEnd | null;
  /** Why it was first told to stop. */
  readonly halt: DataOf<'StopRequested'>['reason'] | null;
  /** A person has stopped it, even if it was being stopped already, so it is not tried again. */
  readonly isGivenUp: boolean;
  /** Whether its process ended because it was signalled by us. */
  readonly wasSignalled: boolean;
}

export function beginPlan(record: PlanRecord, at: number): PlanProgress {
  return { ...record, paused: false, launches: 0, spentMs: 0, spendingSince: at, status: null };
}

export function beginTask(record: TaskRecord): Task {
  const outcome = { status: 'succeeded', reason: 'kept', exitCode: null, blockers: [] } as const;
  // A kept task's output was copied before the run began.
  return {
    ...record,
    attempts: 0,
    durationMs: 0,
    attempt: null,
    outcome: record.kept ? outcome : null,
    output: record.kept ? { chars: null } : null,
  };
}

export function isAttended(session: Session): boolean {
  return session.prompt !== null || session.hand !== null || isFrozen(session);
}

/** `before` is the session as the event found it. */
export function evolveTask(task: Task, { type, data }: RunEvent, before: Session, at: number): Task {
  if (type === 'TaskDispatched') {
    const attempt = {
      dispatchedAt: at,
      unattendedSince: at,
      lastAnswer: null,
      turn: null,
      halt: null,
      isGivenUp: false,
      wasSignalled: false,
    };
    return { ...task, attempts: data.attempt, attempt };
  }
  if (type === 'TaskRequeued') return { ...task, attempt: null, durationMs: data.durationMs };
  if (type === 'TaskOutputKept') return { ...task, output: { chars: data.chars } };
  if (type === 'TaskEnded') {
    const { status, reason, exitCode, blockers, durationMs } = data;
    return { ...task, attempt: null, durationMs, outcome: { status, reason, exitCode, blockers } };
  }
  if (!task.attempt) return task;
  const attended = isAttended(before) && { unattendedSince: at };
  return { ...task, attempt: { ...task.attempt, ...attended, ...changeTo(task.attempt, { type, data } as RunEvent) } };
}

function changeTo({ halt, isGivenUp }: Attempt, { type, data }: RunEvent): Partial<Attempt> {
  switch (type) {
    case 'DecisionMade':
      return { lastAnswer: data.decision };
    case 'PromptAnsweredAtTerminal':
      return { lastAnswer: 'unknown' };
    case 'TurnEnded':
      return { turn: data.how };
    case 'StopRequested':
      return { halt: halt ?? data.reason, isGivenUp: isGivenUp || data.reason === 'stop' };
    case 'StopFailed':
      // A failed kill is not a stop, and whatever called for it may do so again.
      return { halt: null };
    case 'ProcessExited':
      return { wasSignalled: data.signalled ?? false };
    default:
      return {};
  }
}

/** `run` already has the event's effect on its sessions. */
export function evolvePlan(plan: PlanProgress, { type, data }: RunEvent, run: Run, at: number): PlanProgress {
  if (type === 'RunEnded') return { ...plan, paused: false, status: data.plan ?? null };
  const paused = type === 'PlanPaused' || (plan.paused && type !== 'PlanUnpaused' && type !== 'RunEndRequested');
  const launches = plan.launches + Number(type === 'TaskDispatched');
  const isSpending = !paused || run.sessions.some(({ task }) => task?.attempt);
  const { spentMs, spendingSince } = plan;
  if (isSpending) return { ...plan, paused, launches, spendingSince: spendingSince ?? at };
  return { ...plan, paused, launches, spentMs: spentMs + at - (spendingSince ?? at), spendingSince: null };
}

export function wallEndsAt({ budget, spentMs, spendingSince }: PlanProgress): number | undefined {
  return spendingSince === null ? undefined : spendingSince + budget.wallMs - spentMs;
}

/** Whether the file of its output is the runner's own, and not one that something else put there. */
export function hasOutput({ kept, output }: Task): boolean {
  return kept || typeof output?.chars === 'number';
}

/** Whether the runner has yet to keep the output of a task that has ended. */
export function owesOutput({ outcome, attempts, output }: Task, { hosting }: Run): boolean {
  const isKept = outcome?.status === 'succeeded' || (outcome?.status === 'cancelled' && attempts > 0);
  return isKept && output === null && hosting !== null;
}
