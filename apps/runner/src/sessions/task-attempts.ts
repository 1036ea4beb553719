import { describeError } from '#platform/errors';
import type { LaunchSpec, TaskLaunch } from '#domain/launch';
import type { Dependency } from '#domain/run/plans/briefing';
import type { Redactor } from '#domain/redaction/redactor';
import type { Fact } from '#domain/run/model/facts';
import type { RunnerPorts } from '../ports/runner-ports.js';
import { AttemptMonitor, type Attempt } from './attempt-monitor.js';

const CHANGES_CHARS = 1000;

export interface TaskContext {
  readonly runId: string;
  readonly agentId: string;
  readonly secrets: { readonly redactor: Redactor };
  report(fact: Fact): void;
}

/** What a runner does for a session that is a task of a plan, through all its attempts. */
export class TaskAttempts {
  /** Of the latest attempt that started. */
  watch: AttemptMonitor | undefined;
  private watchedProcess = 0;
  private isKept = false;

  constructor(
    private readonly task: TaskLaunch,
    private readonly context: TaskContext,
    private readonly ports: Pick<RunnerPorts, 'clock' | 'plans'>,
  ) {}

  brief(process: number, spec: LaunchSpec, informants: readonly Dependency[]): Promise<LaunchSpec> {
    const { runId, agentId } = this.context;
    this.watch = undefined;
    return this.ports.plans.brief(runId, { agentId, process }, spec, informants);
  }

  started(watched: Omit<Attempt, 'agentId' | 'report'>): void {
    const { context } = this;
    this.watchedProcess = watched.process;
    this.watch = new AttemptMonitor(
      this.task,
      { ...watched, agentId: context.agentId, report: (fact) => context.report(fact) },
      this.ports.clock,
    );
  }

  async keepOutput(process: number, isComplete: boolean): Promise<void> {
    if (this.isKept) return;
    this.isKept = true;
    const { runId, agentId, secrets } = this.context;
    // A retry that was stopped before it started has no output, and must not pass on that of the attempt that failed.
    const own = (this.watchedProcess === process ? this.watch?.text().trimEnd() : undefined) ?? '';
    this.watch = undefined;
    const changes = isComplete || !own ? '' : (await this.ports.plans.changes(runId)).slice(0, CHANGES_CHARS);
    const text = secrets.redactor.redact(
      [changes && `Changed in the shared worktree when it was cancelled:\n${changes}\n`, own]
        .filter(Boolean)
        .join('\n'),
    );
    const result = await this.ports.plans.keep(runId, agentId, text && `${text}\n`).then(
      () => ({ chars: text.length, problem: null }),
      (error: unknown) => ({ chars: null, problem: describeError(error) }),
    );
    this.context.report({ type: 'OutputKept', agentId, process, ...result });
  }
}
