import type {
  AdvisoryHookOrder,
  CensusEntry,
  CensusRequest,
  CommitOrder,
  WorkspaceOrder,
  GateHooksOrder,
  HookOrder,
  Inquiry,
  KeepOutputOrder,
  KeysOrder,
  LastSeen,
  LaunchOrder,
  Output,
  OfPrompt,
  OutputRequest,
  PrepareOrder,
  ProcessOrder,
  ResizeOrder,
  RunnerApi,
  StdinOrder,
  StdinTaken,
  StopOrder,
  SubmissionQuery,
  WriteOrder,
  WholeRequest,
} from '#contracts/messages/runner';
import { wholeRequest } from '../sessions/whole-request.js';
import type { LaunchManifest, OfAgent, OfRun, ManifestAgent } from '#contracts/messages/common';
import { describeError } from '#platform/errors';
import { Notes } from '#platform/notes';
import { pollUntil } from '#platform/retry';
import { sleep } from '#domain/clock';
import { commandLine, type LaunchSpec, withinAreaLimit } from '#domain/launch';
import { hasRoom } from '#domain/placement';
import { displayLine } from '#domain/redaction/display';
import { redactCommand } from '#domain/redaction/redact-command';
import { Refusal } from '#domain/refusals';
import type { Hosted } from '#domain/run/model/commands';
import type { AgentIdentity } from '#domain/run/model/events';
import type { Finding } from '#domain/run/model/finding';
import type { NotWrittenReason } from '#domain/reasons';
import type { AgentSession } from '../sessions/agent-session.js';
import { redactorFor } from '../sessions/session-secrets.js';
import { HostedRun, type GatedSession } from './hosted-run.js';
import type { RunnerPorts } from '../ports/runner-ports.js';
import { lookUpFinding } from '../delivery/write-gate.js';

const COMMAND_CHARS = 1000;
const KEEP_OUTPUT_MS = 2000;
const SHUTDOWN_WAIT = { what: 'waiting for the runs to be released', forMs: 5000, everyMs: 20 };

/** Owns the agents' processes. It reports facts and carries out the supervisor's orders, and decides nothing. */
export class Runner implements RunnerApi {
  private readonly runs = new Map<string, HostedRun>();
  /** Ended runs whose last output is still being read. */
  private readonly endedRuns = new Map<string, HostedRun>();
  private readonly orphanCleanups = new Map<string, Promise<void>>();
  private isShuttingDown = false;

  constructor(private readonly ports: RunnerPorts) {}

  get agentCount(): number {
    return [...this.runs.values()].reduce((sum, run) => sum + (run.workers ?? run.byAgentId.size), 0);
  }

  get runIds(): string[] {
    return [...this.runs.keys()];
  }

  /** Goes on with the runs that an earlier runner left. Call it before any order is taken. */
  async takeOver(runIds: readonly string[]): Promise<void> {
    const { ports } = this;
    const takeOver = async (runId: string) => {
      const notes = ports.notesOf?.(runId) ?? Notes.NONE;
      const run = await HostedRun.takeOver(runId, ports, notes).catch((error: unknown) => {
        ports.log.error(`Run ${runId} cannot be taken over, so its agents are ended`, error, { runId });
      });
      if (run) {
        this.runs.set(runId, run);
        ports.log.info('Took the run over from the last runner', { runId });
      } else notes.clear();
    };
    await Promise.all(runIds.map(takeOver));
  }

  async prepare({ runId, plan: manifest }: PrepareOrder): Promise<Hosted> {
    const specs = manifest.agents.map((agent) => ({ agent, spec: specOf(agent, manifest, this.ports.environment) }));
    const agents = specs.map(({ agent, spec }) => this.checkAndDescribe(agent, spec, manifest.cwd));
    for (const { spec } of specs) if (spec.sandbox) await this.ports.checkSandbox(spec);
    if (!this.runs.has(runId)) {
      await this.endOrphans(runId).catch(() => Promise.reject(new Refusal('stop_unconfirmed')));
    }
    if (this.isShuttingDown) throw new Refusal('runtime_stopped');
    const added =
      manifest.workers ?? manifest.agents.filter(({ agentId }) => !this.runs.get(runId)?.byAgentId.has(agentId)).length;
    if (!hasRoom({ capacity: this.ports.capacity, agents: this.agentCount }, added)) throw new Refusal('runners_full');
    const run = this.runs.get(runId) ?? this.startHosting(runId, manifest);
    for (const { agent, spec } of specs) run.setLaunchSpec(agent.agentId, spec, manifest.followed);
    return { hosting: { id: run.hosting, ledger: run.ledger.identity }, agents };
  }

  /** Handles the message of this name: prepares a plan's workspace, and resolves to its outputs folder. */
  async furnish(order: WorkspaceOrder): Promise<string> {
    const run = this.runs.get(order.runId);
    if (!run) throw new Refusal('runner_unavailable');
    run.notes.set('isolation', order.plan.isolation ?? undefined);
    return run.whilePreparingWorkspace(this.ports.workspaces.prepare(order));
  }

  async launch(order: LaunchOrder): Promise<void> {
    const session = this.isShuttingDown ? undefined : this.addressedBy(order)?.session;
    if (order.onDefaultModel) session?.task?.fallBack();
    await session?.launch(order.process, order.informants, order.requireGate);
  }

  async keepOutput(order: KeepOutputOrder): Promise<void> {
    await this.addressedBy(order)?.session.task?.keepOutput(order.process, order.isComplete);
  }

  isSubmitting({ nonce }: SubmissionQuery): Promise<boolean> {
    return Promise.resolve(this.ports.submitting?.has(nonce) ?? false);
  }

  commitWork({ runId, hosting, request }: CommitOrder): Promise<void> {
    const run = this.runs.get(runId);
    if (run?.hosting === hosting) void run.commitWork(request);
    return Promise.resolve();
  }

  runHook(order: HookOrder): Promise<void> {
    const run = this.runs.get(order.runId);
    if (run?.hosting === order.hosting) void run.hooks.run(order);
    return Promise.resolve();
  }

  runGateHooks(order: GateHooksOrder): Promise<void> {
    const session = this.addressedBy(order)?.session;
    if (session) void this.runs.get(order.runId)?.gateHooks.check(session, order);
    return Promise.resolve();
  }

  runAdvisoryHook(order: AdvisoryHookOrder): Promise<void> {
    void (this.runs.get(order.runId) ?? this.endedRuns.get(order.runId))?.advisoryHooks.start(order);
    return Promise.resolve();
  }

  async stop(order: StopOrder): Promise<boolean> {
    const { runId, unjournaledBy, endsRun, process } = order;
    const target = this.addressedBy(order);
    if (!target) return true;
    if (unjournaledBy && endsRun) this.runs.get(runId)?.report({ type: 'EndedUnjournaled', actor: unjournaledBy });
    return target.session.stop(process, unjournaledBy);
  }

  // An order that no session here matches was meant for an earlier runner, and only its ledger knows what it wrote.
  write(order: WriteOrder): Promise<Finding> {
    this.runs.get(order.runId)?.noteDelivery(order.seq);
    return this.addressedBy(order)?.gate.write(order) ?? lookUpFinding(this.ports.ledgers, order);
  }

  inquire(inquiry: Inquiry): Promise<Finding> {
    this.runs.get(inquiry.runId)?.noteDelivery(inquiry.seq);
    return this.addressedBy(inquiry)?.gate.inquire(inquiry) ?? lookUpFinding(this.ports.ledgers, inquiry);
  }

  async type(order: KeysOrder): Promise<NotWrittenReason | 'written'> {
    return (await this.addressedBy(order)?.gate.type(order)) ?? 'process_gone';
  }

  resize(order: ResizeOrder): Promise<void> {
    this.session(order).resize(withinAreaLimit(order.size));
    return Promise.resolve();
  }

  census({ claims }: CensusRequest): Promise<readonly CensusEntry[]> {
    for (const claim of claims) this.runs.get(claim.runId)?.claim(claim);
    return Promise.resolve(Array.from(this.runs.values(), (run) => run.censusEntry()));
  }

  async release({ runId }: OfRun): Promise<void> {
    const run = this.runs.get(runId);
    if (!run) return this.endOrphans(runId);
    const isInUse = () =>
      this.runs.get(runId) !== run || run.isPreparingWorkspace || run.sessions.some((session) => session.isAlive);
    if (isInUse()) return;
    await Promise.all(run.sessions.map((session) => session.endLeftovers()));
    if (isInUse()) return;
    this.runs.delete(runId);
    run.close();
    this.endedRuns.set(runId, run);
    this.disposeOnceRead(run);
  }

  async evict({ runId }: OfRun): Promise<void> {
    await Promise.all(this.runs.get(runId)?.sessions.map((session) => session.stop()) ?? []);
    await this.release({ runId });
  }

  lastSeen({ runId }: OfRun): Promise<LastSeen> {
    return this.ports.ledgers.lastSeen(runId);
  }

  output(request: OutputRequest): Promise<Output> {
    const { streams, terminals } = this.session(request).output;
    const output = request.stream ? streams?.outputs[request.stream] : terminals;
    if (!output) throw new Refusal('request_invalid', 'This agent was not launched with `pipes`.');
    return output.read(request);
  }

  stdin(order: StdinOrder): Promise<StdinTaken> {
    const { spec, output } = this.session(order);
    return spec.pipes?.stdin && output.streams
      ? output.streams.writeStdin(order)
      : Promise.resolve({ offset: 0, closed: true });
  }

  screen(agent: OfAgent): Promise<string> {
    return Promise.resolve(this.session(agent).screen());
  }

  request(prompt: OfPrompt): Promise<WholeRequest | null> {
    return Promise.resolve(wholeRequest(this.session(prompt), prompt.promptId));
  }

  /** Ends every agent, and waits a few seconds for the supervisor to journal that and release the runs. */
  async shutDown(): Promise<void> {
    this.isShuttingDown = true;
    const runs = [...this.runs.values()];
    for (const run of runs) run.report({ type: 'RunnerShuttingDown' });
    const targets = runs.flatMap((run) => [...run.byAgentId.values()]);
    await Promise.all(targets.map(({ session, gate }) => gate.idle().then(() => session.stop())));
    const { clock, log } = this.ports;
    const wait = { ...SHUTDOWN_WAIT, clock, log };
    const isHookRunning = () => runs.some(({ hooks }) => hooks.isBusy);
    // A hook has a timeout of its own, so the wait starts again for as long as one runs.
    while (this.runs.size > 0 && (await pollUntil(() => this.runs.size === 0 || isHookRunning(), wait))) {
      if (this.runs.size > 0) await sleep(clock, wait.everyMs);
    }
    for (const run of this.runs.values()) run.close();
  }

  /** Lets the writes and hooks under way finish, and leaves the agents to the next runner. Take no orders meanwhile. */
  async handOver(): Promise<void> {
    const runs = [...this.runs.values()];
    await Promise.all(runs.flatMap((run) => Array.from(run.byAgentId.values(), ({ gate }) => gate.idle())));
    while (runs.some(({ hooks }) => hooks.isBusy)) await sleep(this.ports.clock, SHUTDOWN_WAIT.everyMs);
  }

  private startHosting(runId: string, manifest: LaunchManifest): HostedRun {
    const notes = this.ports.notesOf?.(runId) ?? Notes.NONE;
    try {
      const run = new HostedRun(runId, manifest, this.ports, notes);
      this.runs.set(runId, run);
      return run;
    } catch (error) {
      notes.clear();
      throw new Refusal(
        'launch_failed',
        `The write ledger cannot be opened, so nothing was launched: ${describeError(error)}`,
      );
    }
  }

  private checkAndDescribe({ agentId, name }: ManifestAgent, spec: LaunchSpec, runCwd: string): AgentIdentity {
    const { task } = spec;
    const redactor = redactorFor(spec);
    try {
      // A task's folder may not exist yet, so its agent is looked for from the run's. A task without a prompt is not
      // checked, since an earlier task may build its program.
      if (task?.prompt !== null) this.ports.checkLaunch(task ? { ...spec, cwd: runCwd } : spec);
    } catch (error) {
      throw new Refusal('launch_failed', redactor.redact(describeError(error)));
    }
    const prompt = task?.prompt ? `: ${redactor.redact(task.prompt.trim())}` : '';
    const command = displayLine(redactCommand(commandLine(spec.argv), redactor) + prompt, COMMAND_CHARS);
    const project = this.ports.projectOf(task ? runCwd : spec.cwd);
    return {
      agentId,
      name,
      adapter: spec.adapter,
      command,
      cwd: spec.cwd,
      project,
      ...(spec.sandbox && { sandboxed: true }),
    };
  }

  /** Callers share one cleanup, so that a run is never hosted again while one could still end its new processes. */
  private endOrphans(runId: string): Promise<void> {
    const cleanup =
      this.orphanCleanups.get(runId) ??
      this.ports.ledgers.endOrphans(runId).finally(() => this.orphanCleanups.delete(runId));
    this.orphanCleanups.set(runId, cleanup);
    return cleanup;
  }

  private disposeOnceRead(run: HostedRun): void {
    this.ports.clock.after(KEEP_OUTPUT_MS, () => {
      if (run.sessions.some(({ output }) => output.isWatched)) return this.disposeOnceRead(run);
      if (this.endedRuns.get(run.id) === run) this.endedRuns.delete(run.id);
      run.dispose();
    });
  }

  /** The session that an order is for, unless the order names another hosting. Also notes the order's epoch. */
  private addressedBy(order: ProcessOrder): GatedSession | undefined {
    const run = this.runs.get(order.runId);
    if (run?.hosting !== order.hosting) return undefined;
    run.noteEpoch(order.epoch);
    return run.byAgentId.get(order.agentId);
  }

  private session({ runId, agentId }: OfAgent): AgentSession {
    const target = (this.runs.get(runId) ?? this.endedRuns.get(runId))?.byAgentId.get(agentId);
    if (!target) throw new Refusal('agent_not_running');
    return target.session;
  }
}

function specOf(agent: ManifestAgent, manifest: LaunchManifest, runnerEnv: LaunchSpec['env']): LaunchSpec {
  const { argv, cwd, adapter, task, once, pipes, sandbox, limited, tools } = agent;
  const { size, patterns, secrets, recordingBytesMax, keepsChanges } = manifest;
  const env = { ...(manifest.env ?? runnerEnv), ...agent.env };
  return {
    argv,
    cwd,
    env,
    adapter,
    size: withinAreaLimit(size),
    patterns,
    secrets,
    recordingBytesMax,
    keepsChanges,
    task,
    once,
    pipes,
    sandbox,
    limited,
    tools,
  };
}
