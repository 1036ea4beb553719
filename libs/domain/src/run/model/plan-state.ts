import type { TaskReason } from '../../reasons.js';
import type { DataOf } from './events.js';
import type {
  PlanRecord,
  PlanStatus,
  Rejection,
  ReviewVerdict,
  TaskOutcome,
  TaskRecord,
  TimingConflict,
} from './plan.js';
import type { CommitResult } from './plan-branch.js';
import { isFrozen, type Run, type Session } from './state.js';

export interface PlanProgress extends PlanRecord {
  readonly paused: boolean;
  readonly launches: number;
  readonly transientRetries: number;
  /** The time budget used before `spendingSince`, which is null while the plan is paused with nothing running. */
  readonly spentMs: number;
  readonly spendingSince: number | null;
  readonly status: PlanStatus | null;
  /** Null until the runner reports on the plan's branch. */
  readonly committed: CommitResult | null;
}

export interface Task extends TaskRecord {
  /** Counts from 1, and rises each time that the task runs again because work was sent back. */
  readonly round: number;
  /** In this round. */
  readonly attempts: number;
  readonly earlierAttempts: number;
  /** Why each earlier attempt of this round failed. */
  readonly retriedFor: readonly TaskReason[];
  /** How many tool calls it has made in all. */
  readonly calls: number;
  /** What the latest attempt has stated, if it is a review. */
  readonly verdict: ReviewVerdict | null;
  readonly conflicts: readonly TimingConflict[];
  /** Its model was refused, so from then on it runs on the agent's default. */
  readonly hasFallenBack: boolean;
  /** How often it has sent work back. */
  readonly sentBack: number;
  /** Set if this round is to mend what others have rejected. */
  readonly rework: { readonly rejections: readonly Rejection[]; readonly hasEarlierOutput: boolean } | null;
  /** The total of the attempts that are over. */
  readonly durationMs: number;
  /** Set from a dispatch until that attempt's result is journaled. */
  readonly attempt: Attempt | null;
  readonly outcome: TaskOutcome | null;
  /** How much of its output the runner kept. Null until the runner reports that. */
  readonly output: { readonly chars: number | null } | null;
}

export interface Attempt {
  readonly dispatchedAt: number;
  /** When it last stopped waiting on a person. */
  readonly unattendedSince: number;
  /** Why it was first told to stop. */
  readonly stopReason: DataOf<'StopRequested'>['reason'] | null;
  /** A person has stopped it, even if it was being stopped already, so it is not tried again. */
  readonly stoppedByPerson: boolean;
  /** Its process ended because Belay signalled it. */
  readonly wasSignalled: boolean;
  /** It has reported a tool call. */
  readonly hasCalled: boolean;
  /** Its agent has said that it is blocked. */
  readonly gaveUp: boolean;
}

export function waitsOnPerson(session: Session): boolean {
  return session.prompts.length > 0 || session.hand !== null || isFrozen(session);
}

export function wallEndsAt({ budget, spentMs, spendingSince }: PlanProgress): number | undefined {
  return spendingSince === null ? undefined : spendingSince + budget.wallMs - spentMs;
}

/** For a plan that has ended: whether its work should be on a branch, and git failed or the runner was lost. */
export function lacksBranch({ delivery, committed }: Pick<PlanProgress, 'delivery' | 'committed'>): boolean {
  return delivery !== undefined && committed?.problem !== null;
}

/** Whether the runner saved the task's output. If not, a file of that name was put there by something else. */
export function hasOutput({ kept, output }: Task): boolean {
  return kept || typeof output?.chars === 'number';
}

/** Whether the task found fault with the work: in so many words, or as a command that sends work back, by its exit code. */
export function hasRejected({ kind, sendBack, outcome }: Task): boolean {
  const hasFailedCheck = kind === 'command' && sendBack && outcome?.reason === 'exited' && outcome.exitCode;
  return outcome?.reason === 'rejected' || Boolean(hasFailedCheck);
}

/** Whether the runner has yet to keep the output of a task that has ended. */
export function isOutputPending(task: Task, { hosting }: Run): boolean {
  const { outcome, attempts, output } = task;
  if (!outcome || output !== null || hosting === null) return false;
  const hasFindings = hasRejected(task) || outcome.reason === 'no_verdict' || outcome.reason === 'incomplete';
  return outcome.status === 'succeeded' || (outcome.status === 'cancelled' && attempts > 0) || hasFindings;
}
