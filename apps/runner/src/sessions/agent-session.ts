import { describeError } from '#platform/errors';
import { endsWithTurn } from '#agents';
import type { Actor } from '#domain/actor';
import { DIRECT_TERMINAL, type Exit, type LaunchSpec, type TerminalSize } from '#domain/launch';
import type { Dependency } from '#domain/run/plans/briefing';
import { displayLine } from '#domain/redaction/display';
import { Redactor, secretsIn } from '#domain/redaction/redactor';
import type { Activity, FinishedRecording, Recording } from '#domain/run/model/events';
import type { Fact } from '#domain/run/model/facts';
import type { AgentProcess } from '../ports/agent-process.js';
import type { RunSnapshots } from '../snapshots/run-snapshots.js';
import { TaskAttempts } from './task-attempts.js';
import type { Ledger, Recorder, RunnerPorts } from '../ports/runner-ports.js';
import { PromptReporter } from './prompt-reporter.js';
import { SessionTerminals } from './session-terminals.js';
import { CallGate } from './call-gate.js';
import { ConnectionGate } from './connection-gate.js';
import { AttemptMonitor } from './attempt-monitor.js';
import { CallerStreams } from './caller-streams.js';
import { type Followers, processListener } from './process-listener.js';
import { GateProof } from './gate-proof.js';
import { Holds } from './holds.js';

const WARNING_CHARS = 2000;
const STDIN_SPENT = 'Its stdin is empty, since the piped input went to the process before it.';

/** What a session needs of the run that it belongs to. */
export interface RunContext {
  readonly id: string;
  readonly ledger: Ledger;
  readonly snapshots?: RunSnapshots | undefined;
  readonly nextPromptId: () => string;
  readonly report: (fact: Fact) => void;
}

/** A process that can be written to. */
export interface RunningProcess {
  readonly number: number;
  readonly process: AgentProcess;
  readonly prompts: PromptReporter;
  readonly calls: CallGate;
  readonly connections: ConnectionGate;
  readonly spec: LaunchSpec;
}

/** One agent's terminal, through all the processes that are launched in it. */
export class AgentSession {
  readonly terminals: SessionTerminals;
  /** For a caller that reads a headless agent's streams, or the last message of one that runs once. */
  readonly streams: CallerStreams | undefined;
  readonly secrets: { redactor: Redactor };
  readonly task: TaskAttempts | undefined;
  running: RunningProcess | null = null;
  /** As it was last seen, before it has lasted long enough to be reported. */
  activity: Activity = 'unknown';
  /** True from a launch order until its process has ended. */
  isAlive = false;
  /** The highest process number launched or stopped, so that a repeated or late launch order starts nothing. */
  private latestNumber = 0;
  /** The latest process, kept after its exit so that its screen can still be read. */
  private latest: AgentProcess | null = null;
  private turnMonitor: AttemptMonitor | undefined;
  private recorder: Recorder | undefined;
  private readonly holds = new Holds<'follower' | 'recording'>((held) => this.latest?.holdOutput(held));
  /** The report of an exit, which waits for the recording to be finished. */
  private exiting: Promise<void> | undefined;
  private launching: Promise<void> = Promise.resolve();
  private stopping: Promise<boolean> | null = null;

  constructor(
    readonly id: string,
    public spec: LaunchSpec,
    followed: boolean,
    private readonly run: RunContext,
    private readonly ports: RunnerPorts,
  ) {
    this.secrets = { redactor: redactorFor(spec) };
    const source = {
      drawing: () => this.latest?.screenDrawing() ?? '',
      size: () => this.spec.size,
      holdOutput: (held: boolean) => this.holds.set('follower', held),
    };
    const follower = DIRECT_TERMINAL in spec.env ? 'terminal' : 'reader';
    this.terminals = new SessionTerminals(ports.clock, source, followed && !spec.pipes ? follower : undefined);
    this.streams = followed && (spec.pipes ?? spec.once) ? new CallerStreams(ports.clock) : undefined;
    const context = { runId: run.id, agentId: id, secrets: this.secrets, report: run.report };
    this.task = spec.task && new TaskAttempts(spec.task, context, ports);
  }

  get isWatched(): boolean {
    return this.terminals.buffers.some(({ isWatched }) => isWatched) || this.streams?.isWatched === true;
  }

  updateSpec(spec: LaunchSpec): void {
    this.spec = spec;
    for (const secret of secretsOf(spec)) this.secrets.redactor = this.secrets.redactor.with(secret);
  }

  launch(number: number, dependencies: readonly Dependency[], requireGate = false): Promise<void> {
    if (number <= this.latestNumber || this.isAlive) return this.launching;
    this.latestNumber = number;
    this.isAlive = true;
    return (this.launching = this.spawn(number, dependencies, requireGate));
  }

  /** Resolves to whether that process is gone. `unjournaledBy` asked for the stop during a journal outage. */
  async stop(number = this.latestNumber, unjournaledBy?: Actor): Promise<boolean> {
    const of = { agentId: this.id, process: number };
    if (
      unjournaledBy &&
      (number > this.latestNumber || (number === this.latestNumber && this.isAlive && !this.stopping))
    ) {
      this.run.report({ type: 'StoppedUnjournaled', ...of, actor: unjournaledBy });
    }
    if (number > this.latestNumber && !this.isAlive)
      this.notStarted((this.latestNumber = number), 'The agent was stopped before it started.');
    if (number !== this.latestNumber || !this.isAlive) return true;
    return (this.stopping ??= this.end(number).finally(() => (this.stopping = null)));
  }

  /** Ends whatever a process that exited on its own has left running, which nothing would supervise. */
  async endLeftovers(): Promise<void> {
    await this.latest?.stop();
  }

  resize(size: TerminalSize): void {
    if (size.cols === this.spec.size.cols && size.rows === this.spec.size.rows) return;
    this.spec = { ...this.spec, size };
    this.applySize();
    for (const buffer of this.terminals.buffers) buffer.wakeReaders();
  }

  screen(): string {
    return this.secrets.redactor.redact(this.latest?.screenText() ?? '');
  }

  dispose(): void {
    for (const buffer of this.terminals.buffers) buffer.close();
    this.streams?.close();
    this.latest?.dispose();
  }

  private async spawn(number: number, dependencies: readonly Dependency[], requireGate: boolean): Promise<void> {
    const { id: agentId, spec, secrets, run } = this;
    const markInRecording = () => this.recorder?.markPrompt() ?? null;
    const context = { agentId, process: number, spec, secrets, nextPromptId: run.nextPromptId, report: run.report };
    const calls = new CallGate(context, this.ports);
    const connections = new ConnectionGate(calls, this.ports.clock);
    const prompts = new PromptReporter({ ...context, calls, markInRecording }, this.ports);
    const proof = new GateProof(context, this.ports.clock);
    const monitor = () => this.task?.monitor ?? this.turnMonitor;
    try {
      await this.endLeftovers();
      const briefed = this.task ? await this.task.prepareAttempt(number, spec, dependencies) : spec;
      const isStdinSpent = this.streams?.isStdinSpent;
      const spawn = run.snapshots?.around(this.ports.spawn, context) ?? this.ports.spawn;
      const process = await spawn(
        { ...briefed, requireGate, ...(isStdinSpent && { pipes: { stdin: false } }) },
        processListener(
          { ...context, prompts, calls, connections, proof, monitor, session: this.listener(number) },
          this.ports.clock,
        ),
      );
      this.latest?.dispose();
      this.latest = process;
      this.running = { number, process, prompts, calls, connections, spec };
      this.holds.clear();
      this.terminals.processStarted(process.terminal);
      this.streams?.processStarted(process.pipes);
      this.watchAttempt(this.running, proof);
      run.ledger.noteProcess(process.pid);
      const warnings = process.warnings.map((warning) => secrets.redactor.redact(warning));
      if (isStdinSpent) warnings.push(STDIN_SPENT);
      const recording = this.record(number, spec);
      const { pid, coverage, gate: due, sandbox } = process;
      const gate = due && (due === 'missing' ? due : 'awaited');
      run.report({ type: 'Started', agentId, process: number, pid, warnings, recording, coverage, gate, sandbox });
      if (due && due !== 'missing') proof.await(due);
      // The terminal may have been resized while the process was being launched.
      if (this.spec.size !== spec.size) this.applySize();
    } catch (error) {
      this.notStarted(number, describeError(error));
    }
  }

  private watchAttempt({ number, process, prompts, calls, spec }: RunningProcess, proof: GateProof): void {
    const hasTurns = endsWithTurn(spec) && spec.adapter !== 'generic' && !process.pipes;
    const attempt = {
      process: number,
      reportsTurns: () => (hasTurns ? process.reportsTurns : undefined),
      hasOpenPrompt: () => prompts.isAsking || calls.isHolding,
      hasHooks: () => proof.isProved && !process.pipes,
      isRunningCommand: () => calls.isRunningCommand,
      screenText: () => process.screenText(),
    };
    if (this.task || !hasTurns) return this.task?.started(attempt);
    const report = (turnEnded: Fact) => {
      const message = this.secrets.redactor.redact(this.turnMonitor?.lastMessage ?? '');
      if (message) this.streams?.outputs.stdout.append(Buffer.from(`${message}\n`));
      this.run.report(turnEnded);
    };
    this.turnMonitor = new AttemptMonitor(undefined, { ...attempt, agentId: this.id, report }, this.ports.clock);
  }

  private applySize(): void {
    const { size } = this.spec;
    this.running?.process.resize(size, () => this.recorder?.resize(size));
  }

  private record(process: number, spec: LaunchSpec): Recording | null {
    if (spec.recordingBytesMax === 0) return null;
    const of = { agentId: this.id, process };
    const failed = (message: string) => this.run.report({ type: 'NotRecorded', ...of, message });
    this.recorder = this.ports.record({
      runId: this.run.id,
      ...of,
      spec,
      redactor: () => this.secrets.redactor,
      holdOutput: (held) => this.holds.set('recording', held),
      segmentClosed: (segment) => this.run.report({ type: 'SegmentRecorded', ...of, segment }),
      failed,
    });
    return { name: this.recorder.name, startedAt: this.recorder.startedAt };
  }

  private listener(number: number): Followers['session'] {
    const of = { agentId: this.id, process: number };
    return {
      terminal: this.terminals,
      output: (bytes) => {
        this.terminals.filtered.append(bytes);
        this.recorder?.output(bytes);
      },
      piped: (stream, bytes) => this.streams?.outputs[stream].append(bytes),
      activity: (activity) => (this.activity = activity),
      exited: (exit, found = []) => {
        const warnings = found.map((warning) => displayLine(this.secrets.redactor.redact(warning), WARNING_CHARS));
        const signalled = this.stopping !== null;
        const report = (recording?: FinishedRecording) => {
          if (recording) this.run.report({ type: 'Recorded', ...of, recording });
          this.run.report({ type: 'Exited', ...of, ...exit, signalled, ...(warnings.length > 0 && { warnings }) });
          this.ended(number, exit);
        };
        this.running = null;
        if (this.recorder) this.exiting = this.recorder.finish().then(report);
        else report();
        this.recorder = undefined;
      },
    };
  }

  private async end(number: number): Promise<boolean> {
    await this.launching;
    this.task?.monitor?.stopping();
    if (!this.running || (await this.running.process.stop())) return this.exiting?.then(() => true) ?? true;
    this.run.report({ type: 'Survived', agentId: this.id, process: number });
    return false;
  }

  private notStarted(process: number, cause: string): void {
    this.run.report({ type: 'NotStarted', agentId: this.id, process, message: this.secrets.redactor.redact(cause) });
    this.ended(process, { exitCode: null, signal: null });
  }

  private ended(process: number, exit: Exit): void {
    this.isAlive = false;
    this.running = null;
    for (const buffer of this.terminals.buffers) buffer.processEnded({ process, ...exit });
    this.streams?.processEnded({ process, ...exit });
  }
}

function secretsOf({ secrets, env }: LaunchSpec): string[] {
  return [...secrets, ...secretsIn(env)];
}

export function redactorFor(spec: LaunchSpec): Redactor {
  return new Redactor(secretsOf(spec));
}
