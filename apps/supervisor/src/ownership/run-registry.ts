import { type Fold, foldRun } from '#archive/fold';
import type { Claim } from '#contracts/messages/runner';
import type { Actor } from '#domain/actor';
import { Refusal } from '#domain/refusals';
import { pendingEffectsOf } from '#domain/run/pending-effects';
import type { Run } from '#domain/run/model/state';
import { JournalDamaged } from '#journal';
import { logFailure } from '#platform/retry';
import type { SupervisorPorts } from '../ports/supervisor-ports.js';
import { RunStream } from '../commands/run-stream.js';
import { findLostSeq } from './lost-events.js';
import { OwnedRun } from './owned-run.js';
import type { StandbyCache } from './standby-cache.js';

/** How long the failure to read a run is remembered, so that it is not folded again for each resent fact. */
const UNREADABLE_REMEMBERED_MS = 5000;

interface TakeOverOptions {
  readonly thaw?: { readonly actor: Actor | undefined; readonly frozen: OwnedRun };
  readonly fromAnyServer?: boolean;
}

/** The runs that this supervisor owns. It takes over any other run that it is asked for. */
export class RunRegistry {
  private readonly runs = new Map<string, OwnedRun>();
  private readonly loading = new Map<string, Promise<OwnedRun>>();
  /** The runs whose journal has failed. One stays here until its thaw is journaled. */
  private readonly frozen = new Set<string>();
  /** By runner. */
  private readonly missing = new Map<string, readonly string[]>();

  constructor(
    private readonly ports: SupervisorPorts,
    private readonly standbyCache: StandbyCache,
  ) {}

  get all(): OwnedRun[] {
    return [...this.runs.values()];
  }

  owns(runId: string): boolean {
    return this.runs.has(runId);
  }

  /** True if the run is owned or being taken over. */
  has(runId: string): boolean {
    return this.runs.has(runId) || this.loading.has(runId);
  }

  /** Takes the run over from the journal if need be. With `fromAnyServer`, also one that is another server's. */
  get(runId: string, { fromAnyServer = false } = {}): Promise<OwnedRun> {
    const run = this.runs.get(runId);
    // A run that is loading comes first: its takeover or thaw is not journaled yet.
    return (
      this.loading.get(runId) ??
      (run ? Promise.resolve(run) : this.acquire(runId, () => this.takeOver(runId, { fromAnyServer })))
    );
  }

  /** Folds the run afresh from the journal, which may hold an append that seemed to fail. */
  thaw(frozen: OwnedRun, actor?: Actor): Promise<OwnedRun> {
    const { id } = frozen.handler.run;
    const isCurrent = this.runs.get(id) === frozen && !this.loading.has(id);
    return isCurrent ? this.acquire(id, () => this.takeOver(id, { thaw: { actor, frozen } })) : this.get(id);
  }

  /** Runs `load` under the run's lease, if there are leases. Other callers wait for its result. */
  acquire(runId: string, load: () => Promise<OwnedRun>): Promise<OwnedRun> {
    const loaded = this.ports.lease ? this.underLease(runId, this.ports.lease, load) : load();
    const forget = () => this.loading.delete(runId);
    this.loading.set(runId, loaded);
    loaded.then(forget, (error: unknown) => {
      const code = Refusal.from(error)?.code;
      const isUnreadable = (code === 'journal_damaged' || code === 'journal_too_new') && !this.runs.has(runId);
      if (isUnreadable) this.ports.clock.after(UNREADABLE_REMEMBERED_MS, forget);
      else forget();
    });
    return loaded;
  }

  register(run: Run, stream: RunStream): OwnedRun {
    const owned = new OwnedRun(run, stream, this.ports, (changed) => this.onRunChanged(changed));
    const previous = this.runs.get(run.id);
    this.runs.set(run.id, owned);
    previous?.handler.retire();
    return owned;
  }

  /** Resolves once no run is loading. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.loading.values());
  }

  claimsOn(runnerId: string): Claim[] {
    return this.all.filter(({ handler }) => handler.run.runnerId === runnerId).map(claimOf);
  }

  /** Replaces the list of the runs that a runner hosts and the journal has lost altogether. */
  setMissing(runnerId: string, runIds: readonly string[]): void {
    for (const runId of runIds.filter((id) => !this.missing.get(runnerId)?.includes(id))) {
      const advice =
        'Nothing answers its agents. Bring back the journal that has it, or restart the runner to end them';
      this.ports.log.error(`Runner ${runnerId} hosts run ${runId}, which the journal lacks. ${advice}`, undefined, {
        runId,
      });
    }
    this.missing.set(runnerId, runIds);
  }

  notifyOutages(): void {
    this.ports.notifyOutages([...this.frozen, ...[...this.missing.values()].flat()]);
  }

  private async underLease(
    runId: string,
    lease: NonNullable<SupervisorPorts['lease']>,
    load: () => Promise<OwnedRun>,
  ): Promise<OwnedRun> {
    if (!(await lease.acquire(runId).catch(logFailure(this.ports.log, `Acquiring the lease of run ${runId}`))))
      throw new Refusal('run_moving');
    return load().catch((error: unknown) => {
      if (!this.runs.has(runId))
        lease.release(runId).catch(logFailure(this.ports.log, `Releasing the lease of run ${runId}`));
      throw error;
    });
  }

  private async takeOver(runId: string, { thaw, fromAnyServer }: TakeOverOptions): Promise<OwnedRun> {
    const { run, stream } = await this.foldFromJournal(runId, thaw ? undefined : this.standbyCache.take(runId));
    if (run.endedAt !== null) return this.register(run, stream);
    if (!fromAnyServer && !this.ports.runners.serves(run.runnerId)) throw new Refusal('run_elsewhere');

    const census = await this.ports.runners
      .client(run.runnerId)
      .census({ claims: [] })
      .catch(logFailure(this.ports.log, `The census of runner ${run.runnerId}`));
    const hosted = census?.find((entry) => entry.hosting === run.hosting?.id);
    const lostSeq = census && (await findLostSeq(run, census, this.ports));
    const owned = this.register(run, stream);
    owned.isChecked = false;
    await owned.handler.submit({
      type: 'TakeOver',
      outageAt: thaw?.frozen.handler.outageAt ?? hosted?.outageAt ?? null,
      runnerLost: census !== undefined && !hosted,
      lostSeq,
      ...(thaw?.actor && { thawedBy: thaw.actor }),
    });
    if (census && owned.handler.outageAt === null) owned.isChecked = true;
    this.claim(owned);
    if (owned.handler.outageAt === null)
      this.ports.log.info('Took the run over', { runId, epoch: owned.handler.run.epoch });
    return owned;
  }

  private async foldFromJournal(runId: string, from: Fold | undefined) {
    const loaded = await foldRun(this.ports.journal, runId, from).catch((error: unknown) => {
      this.ports.log.error(`Run ${runId} cannot be read from the journal`, error, { runId });
      if (error instanceof Refusal) throw error;
      throw new Refusal(error instanceof JournalDamaged ? 'journal_damaged' : 'audit_unavailable');
    });
    if (!loaded) throw new Refusal('run_stale');
    return { run: loaded.run, stream: new RunStream(runId, this.ports, loaded.last) };
  }

  private onRunChanged(owned: OwnedRun): void {
    const { handler } = owned;
    const { run } = handler;
    const isFinished = run.endedAt !== null && owned.isIdle && pendingEffectsOf(run).length === 0;
    if (isFinished && !handler.retired) {
      owned.runner.release({ runId: run.id }).catch(logFailure(this.ports.log, `Releasing run ${run.id}`));
      if (!run.hosting)
        owned.runner.evict({ runId: run.id }).catch(logFailure(this.ports.log, `Evicting run ${run.id}`));
      return handler.retire();
    }
    if (this.runs.get(run.id) !== owned) return;
    if (handler.retired) {
      this.runs.delete(run.id);
      this.ports.lease?.release(run.id).catch(logFailure(this.ports.log, `Releasing the lease of run ${run.id}`));
    }

    const isFrozen = handler.outageAt !== null && !handler.retired;
    if (isFrozen === this.frozen.has(run.id)) return;
    if (isFrozen) {
      this.frozen.add(run.id);
      this.claim(owned);
    } else this.frozen.delete(run.id);
    this.notifyOutages();
  }

  /** Tells the runner of our epoch and any outage at once. If that fails, the next census does it a second later. */
  private claim(owned: OwnedRun): void {
    owned.runner.census({ claims: [claimOf(owned)] }).catch(logFailure(this.ports.log, 'Claiming a run'));
  }
}

function claimOf({ handler, head }: OwnedRun): Claim {
  const { id: runId, epoch, policyReloads } = handler.run;
  return { runId, epoch, head, outageAt: handler.outageAt, policyReloads };
}
