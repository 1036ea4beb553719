import { describeError } from '#platform/errors';
import { Notes } from '#platform/notes';
import { endsWithTurn } from '#agents';
import type { Actor } from '#domain/actor';
import type { Exit, LaunchSpec, TerminalSize } from '#domain/launch';
import type { Dependency } from '#domain/run/plans/briefing';
import { displayLine } from '#domain/redaction/display';
import type { Activity, FinishedRecording } from '#domain/run/model/events';
import type { Fact } from '#domain/run/model/facts';
import type { AgentProcess, ProcessNotes, Spawn } from '../ports/agent-process.js';
import type { ToolCaller } from '../ports/tools.js';
import type { RunSnapshots } from '../snapshots/run-snapshots.js';
import { TaskAttempts } from './task-attempts.js';
import type { Ledger, RunnerPorts } from '../ports/runner-ports.js';
import { PromptReporter } from './prompt-reporter.js';
import { CallGate } from './call-gate.js';
import { ConnectionGate } from './connection-gate.js';
import { AttemptMonitor, OUTPUT_BYTES } from './attempt-monitor.js';
import { type Followers, processListener } from './process-listener.js';
import { GateProof } from './gate-proof.js';
import { SessionOutput } from './session-output.js';
import { ToolCalls } from './tool-calls.js';
import { secretsOf, SessionSecrets } from './session-secrets.js';

const WARNING_CHARS = 2000;
const STDIN_SPENT = 'Its stdin is empty, since the piped input went to the process before it.';

/** What a session needs of the run that it belongs to. */
export interface RunContext {
  readonly id: string;
  readonly hosting: string;
  readonly manifest: ToolCaller['manifest'];
  readonly ledger: Ledger;
  readonly notes: Notes;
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
  readonly notes: Notes;
  readonly output: SessionOutput;
  readonly secrets: SessionSecrets;
  readonly task: TaskAttempts | undefined;
  running: RunningProcess | null = null;
  /** The latest process, kept after its exit so that its screen can still be read. */
  latest: AgentProcess | null = null;
  /** As it was last seen, before it has lasted long enough to be reported. */
  activity: Activity = 'unknown';
  /** True from a launch order until its process has ended. */
  isAlive = false;
  /** The highest process number launched or stopped, so that a repeated or late launch order starts nothing. */
  private latestNumber: number;
  private latestNotes = Notes.NONE;
  private turnMonitor: AttemptMonitor | undefined;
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
    const notes = (this.notes = run.notes.at('sessions').at(id));
    notes.set('followed', followed);
    this.latestNumber = notes.get('settledNumber') ?? 0;
    this.secrets = new SessionSecrets(notes);
    this.updateSpec(spec);
    this.output = new SessionOutput(this, followed, ports);
    const context = { runId: run.id, agentId: id, secrets: this.secrets, notes, report: run.report };
    this.task = spec.task && new TaskAttempts(spec.task, context, ports);
  }

  /** The sessions that an earlier runner had in a run. */
  static notedIn(notes: Notes): { agentId: string; spec: LaunchSpec; followed: boolean }[] {
    return notes.at('sessions').names.flatMap((agentId) => {
      const own = notes.at('sessions').at(agentId);
      const [spec, size] = [own.get<LaunchSpec>('spec'), own.get<TerminalSize>('size')];
      return spec
        ? { agentId, spec: { ...spec, size: size ?? spec.size }, followed: own.get('followed') === true }
        : [];
    });
  }

  updateSpec(spec: LaunchSpec): void {
    this.spec = spec;
    this.notes.set('spec', spec);
    this.notes.set('size', undefined);
    this.secrets.add(...secretsOf(spec));
  }

  launch(number: number, dependencies: readonly Dependency[], requireGate = false): Promise<void> {
    if (number <= this.latestNumber || this.isAlive) return this.launching;
    this.latestNumber = number;
    this.isAlive = true;
    return (this.launching = this.spawn(number, dependencies, requireGate));
  }

  /** Goes on with the latest process that an earlier runner had spawned. A launch that it had only begun is ordered again. */
  async takeOver(): Promise<void> {
    const processes = this.notes.at('processes');
    for (const number of processes.names.map(Number).sort((one, other) => other - one)) {
      const notes = processes.at(`${number}`);
      if (this.latest || !(await this.adopt(number, notes))) notes.clear();
    }
    const exit = this.isAlive ? undefined : this.notes.get<Exit & { process: number }>('exit');
    if (exit) this.output.processEnded(exit);
  }

  /** Resolves once the prompt that an earlier runner had open is open here too, or is reported as gone. */
  async findEarlierPrompt(): Promise<void> {
    const { process, prompts } = this.running ?? {};
    await process?.refresh();
    prompts?.closeEarlier();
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
    this.notes.set('size', size);
    this.applySize();
    for (const buffer of this.output.terminals.buffers) buffer.wakeReaders();
  }

  screen(): string {
    return this.secrets.redactor.redact(this.latest?.screenText() ?? '');
  }

  dispose(): void {
    this.output.close();
    this.latest?.dispose();
  }

  private get monitor(): AttemptMonitor | undefined {
    return this.task?.monitor ?? this.turnMonitor;
  }

  private async spawn(number: number, dependencies: readonly Dependency[], requireGate: boolean): Promise<void> {
    const { spec } = this;
    const notes = this.notes.at('processes').at(`${number}`);
    const { listener, around, started } = this.follow(number, spec, notes);
    try {
      await this.endLeftovers();
      const briefed = this.task ? await this.task.prepareAttempt(number, spec, dependencies) : spec;
      const isStdinSpent = this.output.streams?.isStdinSpent;
      const launched = { ...briefed, requireGate, ...(isStdinSpent && { pipes: { stdin: false } }) };
      notes.set('spec', launched);
      const spawn = around((given, own) => this.ports.spawn(given, own, partsOf(notes)));
      started(await spawn(launched, listener), isStdinSpent ? [STDIN_SPENT] : []);
    } catch (error) {
      this.notStarted(number, describeError(error));
      notes.clear();
    }
  }

  /** False if the earlier runner never came to start this process. */
  private async adopt(number: number, notes: Notes): Promise<boolean> {
    const [spec, parts] = [notes.get<LaunchSpec>('spec'), partsOf(notes)];
    const adopt = spec && this.ports.adopter(parts);
    if (!adopt) return false;
    const { listener, around, started, calls, connections } = this.follow(number, spec, notes);
    const process = await (parts.hasEnded ? adopt : around(adopt))(spec, listener);
    this.latestNumber = Math.max(this.latestNumber, number);
    this.isAlive = !parts.hasEnded;
    started(process, []);
    const earlier = process.earlierOutput?.();
    if (earlier) {
      const { shown, stdout, stderr } = earlier;
      const { offset, bytes } = stdout.bytes.length + stderr.bytes.length > 0 ? stdout : shown;
      this.output.resume(earlier);
      this.monitor?.output(bytes, offset > 0);
    }
    this.passOnLastMessage(notes.at('attempt').get('lastMessage'));
    if (parts.hasEnded) this.monitor?.end();
    connections.acted();
    process.goOn?.();
    calls.withdrawEarlier();
    return true;
  }

  /** Sets up all that follows one process. Call `started` with the process before its listener hears anything. */
  private follow(number: number, spec: LaunchSpec, own: Notes) {
    const { id: agentId, secrets, run, output, ports } = this;
    const { hosting, manifest, nextPromptId, report } = run;
    const { live: notes, hasStarted, hasEnded } = partsOf(own);
    const context = { agentId, process: number, spec, secrets, notes, nextPromptId, report };
    const calls = new CallGate(context, ports);
    const connections = new ConnectionGate(calls, ports.clock);
    const prompts = new PromptReporter({ ...context, calls, markInRecording: () => output.markPrompt() }, ports);
    const proof = new GateProof(context, ports.clock);
    const [monitor, session] = [() => this.monitor, this.listener(number, own)];
    const caller = {
      runId: run.id,
      hosting,
      manifest,
      agentId,
      process: number,
      spec,
      redactor: () => secrets.redactor,
      sandbox: () => (this.running?.number === number ? this.running.process.sandbox : undefined),
    };
    const tools = spec.tools && new ToolCalls({ ...caller, notes: this.notes.at('tools') }, calls, ports);
    const listener = processListener(
      { ...context, prompts, calls, connections, tools, proof, monitor, session },
      ports.clock,
    );
    const started = (process: AgentProcess, moreWarnings: readonly string[]) => {
      const running = { number, process, prompts, calls, connections, spec };
      this.latest?.dispose();
      this.latestNotes.clear();
      [this.latest, this.latestNotes] = [process, own];
      output.processStarted(process, own);
      this.watchAttempt(running, proof, own.at('attempt'));
      if (hasEnded) return;
      this.running = running;
      const recording = output.record(run.id, context);
      const { pid, coverage, gate: due, sandbox } = process;
      if (!hasStarted) {
        run.ledger.noteProcess(pid);
        const warnings = [...process.warnings.map((warning) => secrets.redactor.redact(warning)), ...moreWarnings];
        const gate = due && (due === 'missing' ? due : 'awaited');
        this.notes.set('settledNumber', number);
        own.set('hasStarted', true);
        report({ type: 'Started', agentId, process: number, pid, warnings, recording, coverage, gate, sandbox });
      }
      if (due && due !== 'missing') proof.await(due);
      // The terminal may have been resized while the process was being launched.
      if (this.spec.size !== spec.size) this.applySize();
    };
    const around = (spawn: Spawn) => run.snapshots?.around(spawn, context) ?? spawn;
    return { listener, around, started, calls, connections };
  }

  private watchAttempt(
    { number, process, prompts, calls, spec }: RunningProcess,
    proof: GateProof,
    notes: Notes,
  ): void {
    const hasTurns = endsWithTurn(spec) && spec.adapter !== 'generic' && !process.pipes;
    const attempt = {
      process: number,
      notes,
      reportsTurns: () => (hasTurns ? process.reportsTurns : undefined),
      hasOpenPrompt: () => prompts.isAsking || calls.isHolding,
      hasHooks: () => proof.isProved && !process.pipes,
      isRunningCommand: () => calls.isRunningCommand,
      screenText: () => process.screenText(),
    };
    if (this.task || !hasTurns) return this.task?.started(attempt);
    const report = (turnEnded: Fact) => {
      const message = this.secrets.redactor.redact(this.turnMonitor?.lastMessage ?? '');
      notes.set('lastMessage', message);
      this.passOnLastMessage(message);
      this.run.report(turnEnded);
    };
    this.turnMonitor = new AttemptMonitor(undefined, { ...attempt, agentId: this.id, report }, this.ports.clock);
  }

  private passOnLastMessage(message: string | undefined): void {
    if (message) this.output.piped('stdout', Buffer.from(`${message}\n`));
  }

  private applySize(): void {
    const { size } = this.spec;
    this.running?.process.resize(size, () => this.output.resized(size));
  }

  private listener(number: number, notes: Notes): Followers['session'] {
    const { output } = this;
    const of = { agentId: this.id, process: number };
    return {
      terminal: output.terminals,
      output: (bytes) => output.shown(bytes),
      neededFrom: () => output.neededFrom(this.task ? OUTPUT_BYTES : 0),
      piped: (stream, bytes) => output.piped(stream, bytes),
      activity: (activity) => (this.activity = activity),
      exited: (exit, found = []) => {
        const warnings = found.map((warning) => displayLine(this.secrets.redactor.redact(warning), WARNING_CHARS));
        const signalled = this.stopping !== null || notes.get('isStopping') === true;
        const report = (recording?: FinishedRecording) => {
          if (recording) this.run.report({ type: 'Recorded', ...of, recording });
          this.run.report({ type: 'Exited', ...of, ...exit, signalled, ...(warnings.length > 0 && { warnings }) });
          this.ended(number, exit);
          notes.set('hasEnded', true);
          notes.at('live').clear();
        };
        this.running = null;
        this.exiting = output.finishRecording()?.then(report);
        if (!this.exiting) report();
      },
    };
  }

  private async end(number: number): Promise<boolean> {
    await this.launching;
    this.task?.monitor?.stopping();
    if (this.running) this.latestNotes.set('isStopping', true);
    this.notes.flush();
    if (!this.running || (await this.running.process.stop())) return this.exiting?.then(() => true) ?? true;
    this.latestNotes.set('isStopping', undefined);
    this.run.report({ type: 'Survived', agentId: this.id, process: number });
    return false;
  }

  private notStarted(process: number, cause: string): void {
    this.notes.set('settledNumber', process);
    this.run.report({ type: 'NotStarted', agentId: this.id, process, message: this.secrets.redactor.redact(cause) });
    this.ended(process, { exitCode: null, signal: null });
  }

  private ended(process: number, exit: Exit): void {
    this.isAlive = false;
    this.running = null;
    this.notes.set('exit', { process, ...exit });
    this.output.processEnded({ process, ...exit });
  }
}

function partsOf(notes: Notes): ProcessNotes {
  const [hasStarted, hasEnded] = [notes.get('hasStarted') === true, notes.get('hasEnded') === true];
  return { live: notes.at('live'), output: notes.at('output'), hasStarted, hasEnded };
}
