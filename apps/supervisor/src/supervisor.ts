import type {
  Acknowledgement,
  CommandRequest,
  FactsReport,
  ForgetRequest,
  KeysRequest,
  Receipt,
  ResizeRequest,
  StartRunRequest,
  SupervisorApi,
} from '#contracts/messages/supervisor';
import { Refusal } from '#domain/refusals';
import { completionOfStart } from '#domain/run/completion';
import { decideStart, refusalToStart } from '#domain/run/decide';
import { logFailure } from '#platform/retry';
import { Reconciler } from './ownership/reconciler.js';
import type { SupervisorPorts } from './ports/supervisor-ports.js';
import { RunRegistry } from './ownership/run-registry.js';
import { RunStream } from './commands/run-stream.js';
import type { OwnedRun } from './ownership/owned-run.js';
import { StandbyCache } from './ownership/standby-cache.js';
import { releasedAmong } from '#domain/run/actions/actions';
import { leftToDialogAmong } from '#domain/run/record-facts';
import { mayAct } from '#domain/actor';
import { ProjectRuleStore } from './remembered/project-rule-store.js';
import { ProjectRuleSync } from './remembered/project-rule-sync.js';
import type { SubmissionsApi } from '#contracts/messages/submissions';
import { SubmissionSync } from './submissions/submission-sync.js';
import { Submissions } from './submissions/submissions.js';

const RUN_ID_LENGTH = 8;
/** How long stopping may take: a write's timeout, and then the journal's retries. */
const DRAIN_MS = 17_000;

/** The only writer of the journal: it decides, appends, and only then acts. */
export class Supervisor implements Omit<SupervisorApi, keyof SubmissionsApi> {
  readonly submissions: SubmissionsApi;
  private readonly submissionSync: SubmissionSync;
  private readonly registry: RunRegistry;
  private readonly reconciler: Reconciler;
  private readonly ruleStore: ProjectRuleStore;
  private readonly ruleSync: ProjectRuleSync;
  private draining = false;

  constructor(private readonly ports: SupervisorPorts) {
    const standbyCache = new StandbyCache(ports.journal);
    this.registry = new RunRegistry(ports, standbyCache);
    this.ruleStore = new ProjectRuleStore(ports.projectRules);
    this.ruleSync = new ProjectRuleSync(this.ruleStore, ports.log);
    this.submissionSync = new SubmissionSync(this.registry, ports);
    this.submissions = new Submissions(
      { get: (runId, request) => this.runFor(runId, request), start: (prepare) => this.startPrepared(prepare) },
      this.submissionSync,
    );
    this.reconciler = new Reconciler(this.registry, standbyCache, [this.ruleSync, this.submissionSync], ports);
  }

  /** Takes over the runs that the journal has open. */
  start(): Promise<void> {
    return this.reconciler.start();
  }

  async startRun(request: StartRunRequest): Promise<Receipt> {
    const refused = refusalToStart(request.actor, request.plan.agents.length);
    if (refused) throw new Refusal(refused);
    this.checkAccepting(request);
    return this.startPrepared(() => Promise.resolve(request));
  }

  async command({ runId, command, plan: manifest, ...request }: CommandRequest): Promise<Receipt> {
    const run = await this.runFor(runId, request, { fromAnyServer: command.type === 'Abandon' });
    if (command.type === 'Abandon') return run.abandon(command);
    if (command.type === 'Answer' && command.remember === 'project')
      return this.ruleSync.answerAndRemember(run, command);
    if (command.type === 'Thaw') {
      await run.accept(command);
      const { handler } = await this.registry.thaw(run, command.actor);
      if (handler.outageAt !== null) throw new Refusal('audit_unavailable');
      return { runId };
    }
    if (!manifest || (command.type !== 'Start' && command.type !== 'Restart')) return run.handleCommand(command);
    // The runner is given the new launch spec only once nothing else stands in the way.
    return run.handleCommand({ ...command, type: 'Start', awaitsSpec: true }).catch(async (error: unknown) => {
      if (Refusal.from(error)?.code !== 'launch_spec_lost') throw error;
      const hosted = await run.runner.prepare({ runId, plan: manifest });
      return run.handleCommand({ ...command, type: 'Start', hosted });
    });
  }

  async type(request: KeysRequest): Promise<void> {
    await (await this.runFor(request.runId, request)).type(request);
  }

  async resize({ runId, agentId, actor, size }: ResizeRequest): Promise<void> {
    const run = await this.runFor(runId);
    await run.accept({ type: 'Resize', actor, agentId });
    await run.runner.resize({ runId, agentId, size });
  }

  async projectRules() {
    return (await this.ruleStore.read()).rules;
  }

  /** Other supervisors find that it is gone before they next judge by it. */
  async forgetProjectRule({ ruleId, actor, ...request }: ForgetRequest) {
    if (!mayAct(actor)) throw new Refusal('read_only_actor');
    this.checkAccepting(request);
    const rule = await this.ruleStore.forget(ruleId, actor, this.ports.clock.now());
    if (rule) await Promise.all(this.registry.all.map((run) => this.ruleSync.sync(run)));
    return { rule: rule ?? null };
  }

  async facts({ runId, epoch, ...batch }: FactsReport): Promise<Acknowledgement> {
    let owned = await this.runFor(runId);
    // Only the runner remembers an outage across supervisors, and it is stopping, so the outage is journaled now.
    if (owned.handler.outageAt !== null && batch.facts.some(({ type }) => type === 'RunnerShuttingDown')) {
      owned = await this.registry.thaw(owned);
    }
    if (!owned.isChecked && owned.handler.outageAt === null) await owned.check();
    // A newer supervisor has the run. We would acknowledge facts that our outdated state ignores, and so lose them.
    if (epoch > owned.handler.run.epoch) owned.handler.retire();
    if (this.ruleSync.isNeededFor(owned, batch.facts)) await this.ruleSync.sync(owned);
    const { run } = await owned.accept({ type: 'RecordFacts', ...batch });
    const { facts } = batch;
    const { head } = owned;
    return { epoch: run.epoch, head, leftToDialog: leftToDialogAmong(run, facts), released: releasedAmong(run, facts) };
  }

  /** Settles the writes under way, and leaves the runs live for the next supervisor. */
  async drain(): Promise<void> {
    this.draining = true;
    this.reconciler.stop();
    await this.registry.settled();
    await Promise.all(this.registry.all.map((run) => run.drain(DRAIN_MS)));
  }

  /** Another supervisor has revoked our lease, and has our runs or is about to. */
  onLeaseLost(): void {
    for (const run of this.registry.all) run.handler.retire();
  }

  private async startPrepared(prepare: (runId: string) => Promise<StartRunRequest>): Promise<Receipt> {
    const runId = this.ports.entropy.token(RUN_ID_LENGTH);
    const run = await this.registry.acquire(runId, async () => this.begin(runId, await prepare(runId)));
    await run.completed(completionOfStart).catch((error: unknown) => {
      // After any other error the run exists and may yet launch, so its id must reach the caller.
      if (Refusal.from(error)?.code === 'launch_failed') throw error;
    });
    return { runId };
  }

  private async begin(
    runId: string,
    { actor, runnerId, plan: manifest, execution, policies, promptTimeoutMs, spending }: StartRunRequest,
  ): Promise<OwnedRun> {
    const { runners, clock } = this.ports;
    const runner = runners.client(runnerId);
    const { hosting, agents } = await runner.prepare({ runId, plan: manifest });
    const outputs =
      execution &&
      (await runner
        .furnish({ runId, plan: execution.record, isNewTree: execution.isNewTree })
        .catch(async (error: unknown) => {
          await runner.release({ runId }).catch(logFailure(this.ports.log, `Releasing run ${runId}`));
          throw error;
        }));
    const now = clock.now();
    const { policy, tightened } = policies;
    const started = {
      actor,
      runnerId,
      agents,
      policy,
      tightened,
      promptTimeoutMs: promptTimeoutMs ?? null,
      ...(spending && { spending }),
      ...(execution && { plan: { ...execution.record, outputs: outputs ?? '' } }),
      ...(manifest.hooks.length > 0 && {
        hooks: manifest.hooks.map(({ name, event, agent }) => ({ name, event, agent })),
      }),
    };
    const { run, events } = decideStart(runId, started, hosting, now);
    const stream = new RunStream(runId, this.ports);
    if ((await stream.append(events, now)) !== 'appended') {
      // The append may have been stored all the same. After a release, no later supervisor can launch from it.
      await runner.release({ runId }).catch(logFailure(this.ports.log, `Releasing run ${runId}`));
      throw new Refusal(
        'audit_unavailable',
        'The journal cannot be written, so nothing was launched. Is the disk full?',
      );
    }
    const owned = this.registry.register(run, stream);
    // Before any task starts, since the submitter's run may have ended while the worktree was made.
    await this.submissionSync.syncAll([owned]);
    await this.ruleSync.sync(owned);
    await owned.handler.submitBestEffort({ type: 'Tick' });
    return owned;
  }

  private async runFor(
    runId: string,
    request?: { readonly expiresAt: number },
    reach = { fromAnyServer: false },
  ): Promise<OwnedRun> {
    this.checkAccepting(request);
    const run = await this.registry.get(runId, reach);
    this.checkAccepting(request);
    return run;
  }

  private checkAccepting(request?: { readonly expiresAt: number }): void {
    if (this.draining) throw new Refusal(this.ports.lease ? 'run_moving' : 'runtime_stopped');
    if (request && request.expiresAt < this.ports.clock.now()) throw new Refusal('request_expired');
  }
}
