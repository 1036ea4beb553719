import { displayLine } from '../../redaction/display.js';
import type { Run, Session } from '../../run/model/state.js';
import type { PlanRecord, PlanStatus, TaskOutcome, TaskRecord, TaskStatus } from '../../run/model/plan.js';
import type { CommitResult } from '../../run/model/plan-branch.js';
import { hasOutput, type Task } from '../../run/model/plan-state.js';
import { isSpendLimit, taskReasonInWords, taskStatusInWords, type TaskReason } from '../../reasons.js';
import { usageOfAll, type UsageView } from './usage-view.js';

const SUMMARY_CHARS = 200;

export interface TaskView
  extends
    Pick<
      TaskRecord,
      'id' | 'kind' | 'dependsOn' | 'needs' | 'grants' | 'identity' | 'review' | 'sendBack' | 'added' | 'assignment'
    >,
    Pick<Task, 'round' | 'verdict' | 'sentBack' | 'conflicts' | 'hasFallenBack'>,
    Pick<TaskOutcome, 'exitCode' | 'blockers'> {
  /** Redacted. */
  readonly summary: string;
  /** A `waiting` task waits for a person, and a `queued` one for its dependencies or a free worker. */
  readonly status: TaskStatus | 'queued' | 'running' | 'waiting';
  readonly reason: TaskReason | null;
  /** In this round. */
  readonly attempts: number;
  /** The total time of the attempts that have ended. */
  readonly durationMs: number;
  /** When the attempt that is under way began. */
  readonly since: string | null;
  /** Whether the runner has its output, in `<outputs>/<id>.txt`. */
  readonly hasOutput: boolean;
  /** How many tool calls it has made. */
  readonly calls: number;
  /** What all its attempts have spent. */
  readonly usage: UsageView;
}

export interface PlanSummary extends Pick<PlanRecord, 'submitter'> {
  readonly name: string;
  readonly status: PlanStatus | 'not_finished';
  readonly paused: boolean;
}

export interface PlanView extends PlanSummary, Omit<PlanRecord, 'tasks'> {
  readonly runId: string;
  readonly seq: number;
  readonly tasks: readonly TaskView[];
  readonly usage: UsageView;
  /** How long the attempts that have ended would take one after another. */
  readonly sequentialMs: number;
  /** The chain of dependent tasks that took longest. */
  readonly criticalPath: readonly string[];
  readonly criticalPathMs: number;
  /** The greatest speed-up that more workers could give. Null while nothing has taken any time. */
  readonly speedUpCeiling: number | null;
  /** Null until it ends. */
  readonly elapsedMs: number | null;
  /** The tasks that a budget cut short or kept from starting. */
  readonly cutByBudget: readonly string[];
  /** The branch with its work. Null until the runner has made one, or has said why not. */
  readonly committed: CommitResult | null;
}

export function planSummary({ plan }: Run): PlanSummary | null {
  if (!plan) return null;
  const { name, status, paused, submitter } = plan;
  return {
    name: displayLine(name, SUMMARY_CHARS),
    status: status ?? 'not_finished',
    paused,
    ...(submitter && { submitter }),
  };
}

export interface TaskSummary {
  readonly status: TaskStatus;
  /** The status and its reason, in words for a person. */
  readonly inWords: string;
}

export function taskSummary({ task }: Session): TaskSummary | null {
  if (!task?.outcome) return null;
  const { status } = task.outcome;
  const reason = taskReasonInWords(task.outcome);
  return { status, inWords: `${taskStatusInWords(status)}${reason && ` (${reason})`}` };
}

export function taskStatus({ prompts }: Session, { outcome, attempt }: Task): TaskView['status'] {
  const waits = prompts.some(({ evaluation }) => evaluation?.automatic === false);
  return outcome?.status ?? (!attempt ? 'queued' : waits ? 'waiting' : 'running');
}

export function planView(run: Run): PlanView | undefined {
  const [{ plan }, summary] = [run, planSummary(run)];
  if (!plan || !summary) return undefined;
  const { description, source, cwd, hash, params, budget, base, isolation, outputs, resumes } = plan;
  const tasks = run.sessions.flatMap((session) => (session.task ? [taskView(session, session.task)] : []));
  const sequentialMs = tasks.reduce((sum, { durationMs }) => sum + durationMs, 0);
  const longest = longestChain(tasks);
  return {
    runId: run.id,
    seq: run.seq,
    ...summary,
    description,
    source,
    cwd,
    hash,
    params,
    budget,
    base,
    isolation,
    outputs,
    resumes,
    adjusted: plan.adjusted,
    delivery: plan.delivery,
    committed: plan.committed,
    tasks,
    usage: usageOfAll(run.sessions),
    sequentialMs,
    criticalPath: longest.ids,
    criticalPathMs: longest.ms,
    speedUpCeiling: longest.ms > 0 ? sequentialMs / longest.ms : null,
    elapsedMs: run.endedAt === null ? null : run.endedAt - run.startedAt,
    cutByBudget: tasks
      .filter(({ reason }) => reason === 'wall_expired' || reason === 'launch_cap' || isSpendLimit(reason))
      .map(({ id }) => id),
  };
}

function taskView(session: Session, task: Task): TaskView {
  const { id, kind, dependsOn, needs, grants, identity, attempts, durationMs, attempt, outcome } = task;
  return {
    id,
    status: taskStatus(session, task),
    reason: outcome?.reason ?? null,
    exitCode: outcome?.exitCode ?? null,
    blockers: outcome?.blockers ?? [],
    summary: displayLine(session.agent.command, SUMMARY_CHARS),
    kind,
    dependsOn,
    needs,
    grants,
    identity,
    attempts,
    durationMs,
    since: attempt && new Date(attempt.dispatchedAt).toISOString(),
    hasOutput: hasOutput(task),
    calls: task.calls,
    usage: usageOfAll([session]),
    added: task.added,
    assignment: task.assignment,
    hasFallenBack: task.hasFallenBack,
    review: task.review,
    sendBack: task.sendBack,
    round: task.round,
    verdict: task.verdict,
    conflicts: task.conflicts,
    sentBack: task.sentBack,
  };
}

interface Chain {
  readonly ids: readonly string[];
  readonly ms: number;
}

function longestChain(tasks: readonly TaskView[]): Chain {
  const chains = new Map<string, Chain>();
  const longestOf = (some: readonly Chain[]) =>
    some.reduce((best, chain) => (chain.ms > best.ms ? chain : best), { ids: [], ms: 0 });
  for (const { id, dependsOn, durationMs } of tasks) {
    const before = longestOf(dependsOn.flatMap((other) => chains.get(other) ?? []));
    chains.set(id, durationMs > 0 ? { ids: [...before.ids, id], ms: before.ms + durationMs } : before);
  }
  return longestOf([...chains.values()]);
}
