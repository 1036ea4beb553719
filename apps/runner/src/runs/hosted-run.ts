import type { CensusEntry, Claim } from '#contracts/messages/runner';
import type { LaunchManifest } from '#contracts/messages/common';
import { promptIdFor } from '#domain/ids';
import type { LaunchSpec } from '#domain/launch';
import type { Fact } from '#domain/run/model/facts';
import { type RunContext, AgentSession } from '../sessions/agent-session.js';
import { FactOutbox } from './fact-outbox.js';
import type { Ledger, RunnerPorts } from '../ports/runner-ports.js';
import { HookExecutor } from '../hooks/hook-executor.js';
import { WriteGate } from '../delivery/write-gate.js';

export interface Terminal {
  readonly agent: AgentSession;
  readonly gate: WriteGate;
}

/** All that the runner holds for one run. */
export class HostedRun implements RunContext {
  readonly hosting: string;
  readonly ledger: Ledger;
  readonly terminals = new Map<string, Terminal>();
  /** The newest supervisor epoch that was heard from. */
  epoch = 0;
  readonly hooks: HookExecutor;
  /** For a plan, how many of its tasks run at once. */
  readonly workers: number | undefined;
  isFurnishing = false;
  private readonly outbox: FactOutbox;
  private outageAt: number | null = null;
  private claimedAt: number;
  private prompts = 0;

  constructor(
    readonly id: string,
    plan: LaunchManifest,
    private readonly ports: RunnerPorts,
  ) {
    this.hosting = ports.entropy.token(16);
    this.ledger = ports.ledgers.open(id);
    this.workers = plan.workers;
    this.hooks = new HookExecutor(plan, (fact) => this.report(fact), ports);
    this.outbox = new FactOutbox(this, ports, ({ epoch, leftToDialog }) => {
      this.hear(epoch);
      for (const promptId of leftToDialog) {
        for (const agent of this.agents) agent.running?.prompts.leaveToDialog(promptId);
      }
    });
    this.claimedAt = ports.clock.now();
  }

  get agents(): AgentSession[] {
    return Array.from(this.terminals.values(), ({ agent }) => agent);
  }

  specify(agentId: string, spec: LaunchSpec, followed: boolean): void {
    const known = this.terminals.get(agentId);
    if (known) return known.agent.respecify(spec);
    const agent = new AgentSession(agentId, spec, followed, this, this.ports);
    this.terminals.set(agentId, { agent, gate: new WriteGate(agent, this, this.ports) });
  }

  /** A large worktree takes a while, in which no supervisor claims the run and it must not be taken for abandoned. */
  async whileFurnished<Result>(work: Promise<Result>): Promise<Result> {
    this.isFurnishing = true;
    return work.finally(() => {
      this.isFurnishing = false;
      this.claimedAt = this.ports.clock.now();
    });
  }

  hear(epoch: number): void {
    this.epoch = Math.max(this.epoch, epoch);
  }

  claim({ epoch, outageAt }: Claim): void {
    if (epoch < this.epoch) return;
    this.epoch = epoch;
    this.outageAt = outageAt ?? this.outageAt;
    this.claimedAt = this.ports.clock.now();
  }

  censusEntry(): CensusEntry {
    const { id: runId, hosting, epoch, outageAt } = this;
    return { runId, hosting, epoch, outageAt, unclaimedMs: this.ports.clock.now() - this.claimedAt };
  }

  nextPromptId(): string {
    return promptIdFor(this.id, ++this.prompts, this.ports.entropy.token(4));
  }

  report(fact: Fact): void {
    this.outbox.report(fact);
  }

  /** The screens stay until `dispose`, so that viewers can read to the end. */
  close(): void {
    this.outbox.close();
    this.ledger.close();
    if (this.workers !== undefined) this.ports.plans.vacate(this.id);
  }

  dispose(): void {
    for (const agent of this.agents) agent.dispose();
  }
}
