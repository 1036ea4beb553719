import { describeError } from '#platform/errors';
import type { LaunchSpec, TaskLaunch } from '#domain/launch';
import type { Dependency } from '#domain/run/plans/briefing';
import { hasGivenUp } from '#domain/run/plans/giving-up';
import { verdictIn } from '#domain/run/plans/verdict';
import { displayLine } from '#domain/redaction/display';
import { redactCommand } from '#domain/redaction/redact-command';
import type { TimingCheck } from '#domain/timings/timing-check';
import type { Redactor } from '#domain/redaction/redactor';
import type { Fact } from '#domain/run/model/facts';
import type { Notes } from '#platform/notes';
import type { RunnerPorts } from '../ports/runner-ports.js';
import { AttemptMonitor, type Attempt } from './attempt-monitor.js';

const CHANGES_CHARS = 1000;
const SHOWN_CHARS = 200;

export interface TaskContext {
  readonly runId: string;
  readonly agentId: string;
  readonly secrets: { readonly redactor: Redactor };
  readonly notes: Notes;
  readonly report: (fact: Fact) => void;
}

/** For a session that is a task of a plan: briefs and monitors each attempt, and saves the task's output. */
export class TaskAttempts {
  /** Monitors the latest attempt that started. */
  monitor: AttemptMonitor | undefined;
  private monitoredProcess = 0;
  private savedProcess: number;
  private hasFallenBack = false;

  constructor(
    private readonly task: TaskLaunch,
    private readonly context: TaskContext,
    private readonly ports: Pick<RunnerPorts, 'clock' | 'workspaces'>,
  ) {
    this.savedProcess = context.notes.get('savedProcess') ?? 0;
  }

  prepareAttempt(process: number, spec: LaunchSpec, dependencies: readonly Dependency[]): Promise<LaunchSpec> {
    const { runId, agentId } = this.context;
    this.monitor = undefined;
    const own = this.hasFallenBack ? { ...spec, task: { ...this.task, model: null } } : spec;
    return this.ports.workspaces.writeBriefing(runId, { agentId, process }, own, dependencies);
  }

  /** Leaves the choice of a model to the agent, from the next attempt on. */
  fallBack(): void {
    this.hasFallenBack = true;
  }

  started(attempt: Omit<Attempt, 'agentId' | 'report' | 'concluded'>): void {
    const { agentId, report } = this.context;
    this.monitoredProcess = attempt.process;
    const concluded = (text: string, timings: TimingCheck) => this.conclude(attempt.process, text, timings);
    this.monitor = new AttemptMonitor(this.task, { ...attempt, agentId, report, concluded }, this.ports.clock);
  }

  /** Saves the output for the tasks that depend on this one. A repeated order does nothing. */
  async keepOutput(process: number, isComplete: boolean): Promise<void> {
    if (process <= this.savedProcess) return;
    this.savedProcess = process;
    const { runId, agentId, secrets } = this.context;
    // A retry that was stopped before it started has no output, and must not pass on that of the attempt that failed.
    const own = (this.monitoredProcess === process ? this.monitor?.text().trimEnd() : undefined) ?? '';
    this.monitor = undefined;
    const changes =
      isComplete || this.monitoredProcess !== process
        ? ''
        : (await this.ports.workspaces.changedFiles(runId)).slice(0, CHANGES_CHARS);
    const text = secrets.redactor.redact(
      [changes && `Changed in the shared worktree when it was cancelled:\n${changes}\n`, own]
        .filter(Boolean)
        .join('\n'),
    );
    const result = await this.ports.workspaces.saveOutput(runId, agentId, text && `${text}\n`).then(
      () => ({ chars: text.length, problem: null }),
      (error: unknown) => ({ chars: null, problem: describeError(error) }),
    );
    this.context.notes.set('savedProcess', process);
    this.context.report({ type: 'OutputKept', agentId, process, ...result });
  }

  /** Reports what follows from an attempt's last message, which itself never reaches the journal. */
  private conclude(process: number, text: string, timings: TimingCheck): void {
    const { agentId, report } = this.context;
    const verdict = this.task.review ? verdictIn(text) : undefined;
    if (this.task.prompt !== null && !this.task.skipsRules && hasGivenUp(text))
      report({ type: 'TaskGaveUp', agentId, process });
    if (verdict) report({ type: 'VerdictGiven', agentId, process, verdict });
    const { redactor } = this.context.secrets;
    const conflicts = timings.conflictsWith(text).map(({ name, command, ...figures }) => ({
      name: displayLine(redactor.redact(name), SHOWN_CHARS),
      ...figures,
      command: command && displayLine(redactCommand(command, redactor), SHOWN_CHARS),
    }));
    if (conflicts.length > 0) report({ type: 'TimingsDisputed', agentId, process, conflicts });
  }
}
