import { type Fold, foldRun } from '#archive/fold';
import type { Policy } from '#domain/policy/policy';
import { isTooNew } from '#domain/run/model/envelope';
import { type Run, sessionOf } from '#domain/run/model/state';
import type { SubmittedPlan } from '#domain/run/model/submission';
import { newsOf } from '#domain/run/submissions/submitted-run';
import { chargeOf, chargeOfRun } from '#domain/run/usage/charges';
import { JournalDamaged } from '#journal';
import { logFailure } from '#platform/retry';
import type { OwnedRun } from '../ownership/owned-run.js';
import type { RunRegistry } from '../ownership/run-registry.js';
import type { SupervisorPorts } from '../ports/supervisor-ports.js';

const NOTHING = { launches: 0, tokens: 0, costMicros: 0 };

/**
 * Keeps a submitted plan and the run of its submitter in step. Each learns of the other from the journal alone, so they
 * may have different supervisors, and a takeover needs no recovery.
 */
export class SubmissionSync {
  /** What each of our runs has read of others so far. */
  private readonly folds = new WeakMap<OwnedRun, Map<string, Fold>>();
  private readonly policies = new WeakMap<OwnedRun, Policy>();

  constructor(
    private readonly registry: RunRegistry,
    private readonly ports: Pick<SupervisorPorts, 'journal' | 'log'>,
  ) {}

  async syncAll(runs: readonly OwnedRun[]): Promise<void> {
    const sync = (owned: OwnedRun) =>
      Promise.all([this.followSubmitter(owned), this.recordEnds(owned)]).catch(
        logFailure(this.ports.log, `Following the plans of run ${owned.handler.run.id}`),
      );
    await Promise.all(runs.map(sync));
  }

  /** Ends a plan that its submitter no longer wants, and gives it a policy that the submitter was given since. */
  async followSubmitter(owned: OwnedRun): Promise<void> {
    const { id, plan, endReason } = owned.handler.run;
    if (!plan?.submitter || endReason !== null) return;
    const above = await this.read(owned, plan.submitter.runId);
    const news = newsOf(above === 'unreadable' ? undefined : above, plan.submitter, id);
    const policy = typeof above === 'object' ? sessionOf(above, plan.submitter.agentId)?.policy : undefined;
    if ('policy' in news && this.policies.get(owned) === policy) return;
    await owned.accept(news);
    if (policy) this.policies.set(owned, policy);
  }

  async recordEnds(owned: OwnedRun): Promise<void> {
    const plans = owned.handler.run.sessions.flatMap(({ submissions }) => submissions.plans);
    for (const plan of plans) if (!plan.charge) await this.recordEnd(owned, plan);
  }

  /** Undefined if the journal has no such run. */
  async read(reader: OwnedRun, runId: string): Promise<Run | 'unreadable' | undefined> {
    const folds = this.folds.get(reader) ?? new Map<string, Fold>();
    this.folds.set(reader, folds);
    try {
      const fold = await foldRun(this.ports.journal, runId, folds.get(runId));
      if (fold?.run.endedAt === null) folds.set(runId, fold);
      else folds.delete(runId);
      return fold?.run;
    } catch (error) {
      if (error instanceof JournalDamaged || isTooNew(error)) return 'unreadable';
      throw error;
    }
  }

  private async recordEnd(owned: OwnedRun, submitted: SubmittedPlan): Promise<void> {
    const { planRunId } = submitted;
    // Asked before the journal is read, so that a run which begins meanwhile is never taken for one that failed to.
    const isStarting = this.registry.has(planRunId);
    const below = await this.read(owned, planRunId);
    if (typeof below === 'object' ? below.endedAt === null : isStarting) return;
    // An earlier supervisor may yet start it, so only our own failure proves that it has used nothing.
    const hasFailed = below === undefined && submitted.epoch === owned.handler.run.epoch;
    const ended =
      typeof below === 'object'
        ? { status: below.plan?.status ?? null, charge: chargeOfRun(below) }
        : { status: null, charge: hasFailed ? NOTHING : chargeOf(submitted) };
    await owned.accept({ type: 'RecordSubmittedPlanEnded', planRunId, ...ended });
  }
}
