import type {
  CensusEntry,
  CensusRequest,
  FurnishOrder,
  HookOrder,
  Inquiry,
  KeepOrder,
  KeysOrder,
  LaunchOrder,
  Output,
  OutputRequest,
  PrepareOrder,
  ProcessOrder,
  ResizeOrder,
  RunnerApi,
  StopOrder,
  WriteOrder,
} from '#contracts/messages/runner';
import type { LaunchManifest, OfAgent, OfRun, ManifestAgent } from '#contracts/messages/common';
import { describeError } from '#platform/errors';
import { sleep } from '#domain/clock';
import { commandLine, type LaunchSpec } from '#domain/launch';
import { hasRoom } from '#domain/placement';
import { displayLine } from '#domain/redaction/display';
import { redactCommand } from '#domain/redaction/redact-command';
import { Refusal } from '#domain/refusals';
import type { Hosted } from '#domain/run/model/commands';
import type { AgentIdentity } from '#domain/run/model/events';
import type { Finding } from '#domain/run/model/finding';
import type { NotWrittenReason } from '#domain/reasons';
import { type AgentSession, redactorFor } from '../sessions/agent-session.js';
import { HostedRun, type Terminal } from './hosted-run.js';
import type { RunnerPorts } from '../ports/runner-ports.js';
import { lookUpFinding } from '../delivery/write-gate.js';

const COMMAND_CHARS = 1000;
const LINGER_MS = 2000;
const FAREWELL_MS = 5000;
const FAREWELL_POLL_MS = 20;

/** Owns the agents' processes. It reports what happens and writes only when told, and never decides. */
export class Runner implements RunnerApi {
  private readonly runs = new Map<string, HostedRun>();
  /** Ended runs whose last output is still being read. */
  private readonly lingering = new Map<string, HostedRun>();
  private readonly sweeping = new Map<string, Promise<void>>();
  private leaving = false;

  constructor(private readonly ports: RunnerPorts) {}

  get agentCount(): number {
    return [...this.runs.values()].reduce((sum, run) => sum + (run.workers ?? run.terminals.size), 0);
  }

  get runIds(): string[] {
    return [...this.runs.keys()];
  }

  async prepare({ runId, plan }: PrepareOrder): Promise<Hosted> {
    const specs = plan.agents.map((agent) => ({ agent, spec: specOf(agent, plan, this.ports.environment) }));
    const agents = specs.map(({ agent, spec }) => this.identify(agent, spec, plan.cwd));
    if (!this.runs.has(runId)) {
      await this.sweep(runId).catch(() => Promise.reject(new Refusal('stop_unconfirmed')));
    }
    if (this.leaving) throw new Refusal('runtime_stopped');
    const added =
      plan.workers ?? plan.agents.filter(({ agentId }) => !this.runs.get(runId)?.terminals.has(agentId)).length;
    if (!hasRoom({ capacity: this.ports.capacity, agents: this.agentCount }, added)) throw new Refusal('runners_full');
    const run = this.runs.get(runId) ?? this.host(runId, plan);
    for (const { agent, spec } of specs) run.specify(agent.agentId, spec, plan.followed);
    return { hosting: { id: run.hosting, ledger: run.ledger.identity }, agents };
  }

  async furnish(order: FurnishOrder): Promise<string> {
    const run = this.runs.get(order.runId);
    if (!run) throw new Refusal('runner_unavailable');
    return run.whileFurnished(this.ports.plans.furnish(order));
  }

  async launch(order: LaunchOrder): Promise<void> {
    if (!this.leaving) await this.terminal(order)?.agent.launch(order.process, order.informants);
  }

  async keepOutput(order: KeepOrder): Promise<void> {
    await this.terminal(order)?.agent.task?.keepOutput(order.process, order.isComplete);
  }

  runHook(order: HookOrder): Promise<void> {
    const run = this.runs.get(order.runId);
    if (run?.hosting === order.hosting) void run.hooks.run(order);
    return Promise.resolve();
  }

  async stop(order: StopOrder): Promise<boolean> {
    const { runId, unjournaledBy, endsRun, process } = order;
    const terminal = this.terminal(order);
    if (!terminal) return true;
    if (unjournaledBy && endsRun) this.runs.get(runId)?.report({ type: 'EndedUnjournaled', actor: unjournaledBy });
    return terminal.agent.stop(process, unjournaledBy);
  }

  // An order for another hosting was meant for a runner that is gone, and only its ledger knows what that one did.
  write(order: WriteOrder): Promise<Finding> {
    return this.terminal(order)?.gate.write(order) ?? lookUpFinding(this.ports.ledgers, order);
  }

  inquire(inquiry: Inquiry): Promise<Finding> {
    return this.terminal(inquiry)?.gate.inquire(inquiry) ?? lookUpFinding(this.ports.ledgers, inquiry);
  }

  async type(order: KeysOrder): Promise<NotWrittenReason | 'written'> {
    return (await this.terminal(order)?.gate.type(order)) ?? 'process_gone';
  }

  resize(order: ResizeOrder): Promise<void> {
    this.agent(order).resize(order.size);
    return Promise.resolve();
  }

  census({ claims }: CensusRequest): Promise<readonly CensusEntry[]> {
    for (const claim of claims) this.runs.get(claim.runId)?.claim(claim);
    return Promise.resolve(Array.from(this.runs.values(), (run) => run.censusEntry()));
  }

  async release({ runId }: OfRun): Promise<void> {
    const run = this.runs.get(runId);
    if (!run) return this.sweep(runId);
    const isInUse = () => this.runs.get(runId) !== run || run.isFurnishing || run.agents.some((agent) => agent.isAlive);
    if (isInUse()) return;
    await Promise.all(run.agents.map((agent) => agent.endLeftovers()));
    if (isInUse()) return;
    this.runs.delete(runId);
    run.close();
    this.lingering.set(runId, run);
    this.disposeOnceRead(run);
  }

  output(request: OutputRequest): Promise<Output> {
    return this.agent(request).feed.read(request);
  }

  screen(agent: OfAgent): Promise<string> {
    return Promise.resolve(this.agent(agent).screen());
  }

  /** Ends every agent, and gives the supervisor a moment to journal that. */
  async shutDown(): Promise<void> {
    this.leaving = true;
    const runs = [...this.runs.values()];
    for (const run of runs) run.report({ type: 'RunnerShuttingDown' });
    const terminals = runs.flatMap((run) => [...run.terminals.values()]);
    await Promise.all(terminals.map(({ agent, gate }) => gate.idle().then(() => agent.stop())));
    for (let waitedMs = 0; this.runs.size > 0 && waitedMs < FAREWELL_MS; waitedMs += FAREWELL_POLL_MS) {
      await sleep(this.ports.clock, FAREWELL_POLL_MS);
      // A hook has a timeout of its own.
      if (runs.some(({ hooks }) => hooks.isBusy)) waitedMs = 0;
    }
    for (const run of this.runs.values()) run.close();
  }

  private host(runId: string, plan: LaunchManifest): HostedRun {
    try {
      const run = new HostedRun(runId, plan, this.ports);
      this.runs.set(runId, run);
      return run;
    } catch (error) {
      throw new Refusal(
        'launch_failed',
        `The write ledger cannot be opened, so nothing was launched: ${describeError(error)}`,
      );
    }
  }

  private identify({ agentId, name }: ManifestAgent, spec: LaunchSpec, runCwd: string): AgentIdentity {
    const { task } = spec;
    const redactor = redactorFor(spec);
    try {
      // A task's folder is yet to be made, and so may its command be.
      if (task?.prompt !== null) this.ports.checkLaunch(task ? { ...spec, cwd: runCwd } : spec);
    } catch (error) {
      throw new Refusal('launch_failed', redactor.redact(describeError(error)));
    }
    const prompt = task?.prompt ? `: ${redactor.redact(task.prompt.trim())}` : '';
    const command = displayLine(redactCommand(commandLine(spec.argv), redactor) + prompt, COMMAND_CHARS);
    return { agentId, name, adapter: spec.adapter, command, cwd: spec.cwd };
  }

  /** Shared, so that a run is never hosted anew while a sweep that could end its new processes is under way. */
  private sweep(runId: string): Promise<void> {
    const sweep =
      this.sweeping.get(runId) ?? this.ports.ledgers.endSurvivors(runId).finally(() => this.sweeping.delete(runId));
    this.sweeping.set(runId, sweep);
    return sweep;
  }

  private disposeOnceRead(run: HostedRun): void {
    this.ports.clock.after(LINGER_MS, () => {
      if (run.agents.some(({ feed }) => feed.isWatched)) return this.disposeOnceRead(run);
      if (this.lingering.get(run.id) === run) this.lingering.delete(run.id);
      run.dispose();
    });
  }

  private terminal(order: ProcessOrder): Terminal | undefined {
    const run = this.runs.get(order.runId);
    if (run?.hosting !== order.hosting) return undefined;
    run.hear(order.epoch);
    return run.terminals.get(order.agentId);
  }

  private agent({ runId, agentId }: OfAgent): AgentSession {
    const terminal = (this.runs.get(runId) ?? this.lingering.get(runId))?.terminals.get(agentId);
    if (!terminal) throw new Refusal('agent_not_running');
    return terminal.agent;
  }
}

function specOf(
  { argv, cwd, env, adapter, task }: ManifestAgent,
  plan: LaunchManifest,
  own: LaunchSpec['env'],
): LaunchSpec {
  const { size, patterns, secrets, recordingBytesMax } = plan;
  return {
    argv,
    cwd,
    env: { ...(plan.env ?? own), ...env },
    adapter,
    size,
    patterns,
    secrets,
    recordingBytesMax,
    task,
  };
}
