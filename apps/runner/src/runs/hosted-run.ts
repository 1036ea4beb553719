import type { CensusEntry, Claim, LastSeen } from '#contracts/messages/runner';
import type { LaunchManifest } from '#contracts/messages/common';
import { promptIdFor } from '#domain/ids';
import type { LaunchSpec } from '#domain/launch';
import type { CommitRequest } from '#domain/run/model/plan-branch';
import { commitAndDescribe } from './commit-work.js';
import type { Fact } from '#domain/run/model/facts';
import type { Isolation } from '#domain/grants';
import type { LedgerIdentity } from '#domain/run/model/ledger';
import type { Notes } from '#platform/notes';
import { type RunContext, AgentSession } from '../sessions/agent-session.js';
import { FactOutbox } from './fact-outbox.js';
import type { Ledger, RunnerPorts } from '../ports/runner-ports.js';
import { AdvisoryHooks } from '../hooks/advisory-hooks.js';
import { GateHooks } from '../hooks/gate-hooks.js';
import { HookExecutor } from '../hooks/hook-executor.js';
import { RunSnapshots } from '../snapshots/run-snapshots.js';
import { WriteGate } from '../delivery/write-gate.js';

export interface GatedSession {
  readonly session: AgentSession;
  readonly gate: WriteGate;
}

/** Raise it when an earlier runner would misread the notes, which then refuses them. Go on reading all earlier ones. */
const NOTES_VERSION = 1;

type RunManifest = Pick<LaunchManifest, 'hooks' | 'cwd' | 'env' | 'secrets' | 'agents' | 'workers'>;

/** What never changes in a hosting. */
interface Origin {
  readonly version: number;
  readonly hosting: string;
  readonly ledger: LedgerIdentity;
  readonly manifest: RunManifest;
}

/** One run on this runner: its sessions, its write ledger, its hooks and its unacknowledged facts. */
export class HostedRun implements RunContext {
  /** Identifies this hold on the run, which the next runner takes over unless the agents were lost. */
  readonly hosting: string;
  readonly ledger: Ledger;
  readonly byAgentId = new Map<string, GatedSession>();
  /** The newest supervisor epoch seen in any order, claim or acknowledgement. */
  epoch: number;
  readonly hooks: HookExecutor;
  readonly gateHooks: GateHooks;
  readonly advisoryHooks: AdvisoryHooks;
  readonly snapshots: RunSnapshots | undefined;
  /** For a plan, how many of its tasks run at once. */
  readonly workers: number | undefined;
  isPreparingWorkspace = false;
  private readonly outbox: FactOutbox;
  /** When the journal failed, as a supervisor reported it. Kept for the next supervisor, since the journal cannot. */
  private outageAt: number | null;
  private claimedAt: number;
  private head: LastSeen['head'];
  private headInLedger: LastSeen['head'];
  private deliverySeq = 0;
  private promptCount: number;
  private hasCommitted = false;
  private policyReloads = 0;

  constructor(
    readonly id: string,
    readonly manifest: RunManifest,
    private readonly ports: RunnerPorts,
    readonly notes: Notes,
  ) {
    const origin = notes.get<Origin>('origin');
    this.hosting = origin?.hosting ?? ports.entropy.token(16);
    this.ledger = ports.ledgers.open(id, origin?.ledger);
    const { hosting, ledger } = this;
    notes.once<Origin>('origin', () => ({ version: NOTES_VERSION, hosting, ledger: ledger.identity, manifest }));
    this.epoch = notes.get('epoch') ?? 0;
    this.outageAt = notes.get('outageAt') ?? null;
    this.promptCount = notes.get('promptCount') ?? 0;
    this.workers = manifest.workers;
    this.hooks = new HookExecutor(manifest, this.report, ports, notes.at('hooks'));
    this.gateHooks = new GateHooks(manifest.hooks, this, ports);
    this.advisoryHooks = new AdvisoryHooks(manifest.hooks, this, ports);
    this.snapshots = ports.trees && new RunSnapshots(this, ports.trees, ports.clock);
    this.outbox = new FactOutbox(
      this,
      ports,
      ({ epoch, leftToDialog, released = [], head }, facts) => {
        this.noteEpoch(epoch);
        this.noteHead(head);
        // An answer leaves its own entry in the ledger, and must not wait for another.
        if (facts.some(({ type }) => type !== 'PromptOpened' && type !== 'PromptClosed')) this.saveHead();
        for (const actionId of released) {
          for (const session of this.sessions) session.running?.calls.release(actionId);
        }
        for (const promptId of leftToDialog) {
          for (const { running } of this.sessions) {
            running?.prompts.leaveToDialog(promptId);
            running?.calls.leaveUnanswered(promptId);
          }
        }
      },
      notes.at('facts'),
    );
    if (!origin) this.outbox.open();
    this.claimedAt = ports.clock.now();
  }

  /** Goes on with a run from the notes that an earlier runner left. Undefined if it had only begun to host it. */
  static async takeOver(id: string, ports: RunnerPorts, notes: Notes): Promise<HostedRun | undefined> {
    const origin = notes.get<Origin>('origin');
    if (!origin) return undefined;
    if (origin.version > NOTES_VERSION) throw new Error('A later release of Belay was hosting it.');
    const run = new HostedRun(id, origin.manifest, ports, notes);
    if (run.workers !== undefined) ports.workspaces.resume(id, notes.get<Isolation>('isolation'));
    run.report({ type: 'RunnerReplaced' });
    for (const { agentId, spec, followed } of AgentSession.notedIn(notes)) run.setLaunchSpec(agentId, spec, followed);
    await Promise.all(Array.from(run.byAgentId.values(), ({ gate }) => gate.takeOver()));
    run.hooks.takeOver();
    run.outbox.open();
    return run;
  }

  get sessions(): AgentSession[] {
    return Array.from(this.byAgentId.values(), ({ session }) => session);
  }

  /** The folders in which its agents work, and those that their sandboxes let them write to. */
  get workspaces(): string[] {
    return this.sessions.flatMap(({ spec: { cwd, sandbox } }) => [
      cwd,
      ...(sandbox?.write.map(({ path }) => path) ?? []),
    ]);
  }

  setLaunchSpec(agentId: string, spec: LaunchSpec, followed: boolean): void {
    const known = this.byAgentId.get(agentId);
    if (known) return known.session.updateSpec(spec);
    const session = new AgentSession(agentId, spec, followed, this, this.ports);
    this.byAgentId.set(agentId, { session, gate: new WriteGate(session, this, this.ports) });
  }

  /** No supervisor claims the run while a large worktree is being made, and it must not be released as abandoned. */
  async whilePreparingWorkspace<Result>(work: Promise<Result>): Promise<Result> {
    this.isPreparingWorkspace = true;
    return work.finally(() => {
      this.isPreparingWorkspace = false;
      this.claimedAt = this.ports.clock.now();
    });
  }

  async commitWork(request: CommitRequest): Promise<void> {
    if (this.hasCommitted || this.notes.get('hasCommitted')) return;
    this.hasCommitted = true;
    this.report({ type: 'WorkCommitted', ...(await commitAndDescribe(request, this.sessions, this.ports)) });
    this.notes.set('hasCommitted', true);
  }

  noteEpoch(epoch: number): void {
    this.epoch = Math.max(this.epoch, epoch);
    this.notes.set('epoch', this.epoch);
  }

  noteDelivery(seq: number): void {
    this.deliverySeq = Math.max(this.deliverySeq, seq);
  }

  claim({ epoch, head, outageAt, policyReloads = 0 }: Claim): void {
    if (epoch < this.epoch) return;
    this.noteEpoch(epoch);
    if (policyReloads > this.policyReloads) {
      this.policyReloads = policyReloads;
      for (const session of this.sessions) session.running?.connections.forget();
    }
    this.noteHead(head);
    this.saveHead();
    this.outageAt = outageAt ?? this.outageAt;
    this.notes.set('outageAt', this.outageAt);
    this.claimedAt = this.ports.clock.now();
  }

  censusEntry(): CensusEntry {
    const { id: runId, hosting, epoch, outageAt, head, deliverySeq } = this;
    return { runId, hosting, epoch, outageAt, head, deliverySeq, unclaimedMs: this.ports.clock.now() - this.claimedAt };
  }

  readonly nextPromptId = () => {
    this.notes.set('promptCount', ++this.promptCount);
    return promptIdFor(this.id, this.promptCount, this.ports.entropy.token(4));
  };

  readonly report = (fact: Fact) => this.outbox.report(fact);

  /** The screens stay until `dispose`, so that viewers can read to the end. */
  close(): void {
    this.outbox.close();
    this.notes.clear();
    this.ledger.close();
    this.snapshots?.close();
    if (this.workers !== undefined) this.ports.workspaces.release(this.id);
  }

  dispose(): void {
    for (const session of this.sessions) session.dispose();
  }

  private noteHead(head: LastSeen['head']): void {
    if (head && head.seq > (this.head?.seq ?? 0)) this.head = head;
  }

  private saveHead(): void {
    if (this.head && this.head !== this.headInLedger) this.ledger.noteHead((this.headInLedger = this.head));
  }
}
