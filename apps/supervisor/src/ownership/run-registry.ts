import { type Fold, foldRun } from '#archive/fold';
import type { Claim } from '#contracts/messages/runner';
import type { Actor } from '#domain/actor';
import { Refusal } from '#domain/refusals';
import { pendingEffectsOf } from '#domain/run/pending-effects';
import type { Run } from '#domain/run/model/state';
import { JournalDamaged } from '#journal';
import type { SupervisorPorts } from '../ports/supervisor-ports.js';
import { RunStream } from '../commands/run-stream.js';
import { OwnedRun } from './owned-run.js';
import type { StandbyCache } from './standby-cache.js';

/** A journal that we cannot read is not folded again for each resent fact. */
const UNREADABLE_REMEMBERED_MS = 5000;

/** The runs that this supervisor has, and the taking over of those that it has not. */
export class RunRegistry {
  private readonly runs = new Map<string, OwnedRun>();
  private readonly loading = new Map<string, Promise<OwnedRun>>();
  /** A run stays here through a thaw, until that thaw is journaled. */
  private readonly frozen = new Set<string>();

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

  /** Or has it on its way in. */
  has(runId: string): boolean {
    return this.runs.has(runId) || this.loading.has(runId);
  }

  /** Takes the run over from the journal if need be. */
  get(runId: string): Promise<OwnedRun> {
    const run = this.runs.get(runId);
    // A run is on its way in only before its takeover is journaled, or during a thaw.
    return this.loading.get(runId) ?? (run ? Promise.resolve(run) : this.acquire(runId, () => this.takeOver(runId)));
  }

  /** The journal is the truth again, including any append that seemed to fail, so the run is folded afresh. */
  thaw(frozen: OwnedRun, actor?: Actor): Promise<OwnedRun> {
    const { id } = frozen.handler.run;
    const isCurrent = this.runs.get(id) === frozen && !this.loading.has(id);
    return isCurrent ? this.acquire(id, () => this.takeOver(id, { actor, frozen })) : this.get(id);
  }

  /** Nobody else loads the run while `arrive` is under way. */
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

  /** Resolves once no run is on its way in. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.loading.values());
  }

  claimsOn(runnerId: string): Claim[] {
    return this.all.filter(({ handler }) => handler.run.runnerId === runnerId).map(claimOf);
  }

  notifyOutages(): void {
    this.ports.notifyOutages([...this.frozen]);
  }

  private async underLease(
    runId: string,
    lease: NonNullable<SupervisorPorts['lease']>,
    load: () => Promise<OwnedRun>,
  ): Promise<OwnedRun> {
    if (!(await lease.acquire(runId).catch(() => false))) throw new Refusal('run_moving');
    return load().catch((error: unknown) => {
      if (!this.runs.has(runId)) lease.release(runId).catch(() => undefined);
      throw error;
    });
  }

  private async takeOver(runId: string, thaw?: { actor: Actor | undefined; frozen: OwnedRun }): Promise<OwnedRun> {
    const { run, stream } = await this.foldFromJournal(runId, thaw ? undefined : this.standbyCache.take(runId));
    if (run.endedAt !== null) return this.register(run, stream);
    if (!this.ports.runners.serves(run.runnerId)) throw new Refusal('run_elsewhere');

    const census = await this.ports.runners
      .client(run.runnerId)
      .census({ claims: [] })
      .catch(() => undefined);
    const hosted = census?.find((entry) => entry.hosting === run.hosting?.id);
    const owned = this.register(run, stream);
    await owned.handler.submit({
      type: 'TakeOver',
      outageAt: thaw?.frozen.handler.outageAt ?? hosted?.outageAt ?? null,
      runnerLost: census !== undefined && !hosted,
      ...(thaw?.actor && { thawedBy: thaw.actor }),
    });
    this.claim(owned);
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
      owned.runner.release({ runId: run.id }).catch(() => undefined);
      return handler.retire();
    }
    if (this.runs.get(run.id) !== owned) return;
    if (handler.retired) {
      this.runs.delete(run.id);
      this.ports.lease?.release(run.id).catch(() => undefined);
    }

    const isFrozen = handler.outageAt !== null && !handler.retired;
    if (isFrozen === this.frozen.has(run.id)) return;
    if (isFrozen) {
      this.frozen.add(run.id);
      this.claim(owned);
    } else this.frozen.delete(run.id);
    this.notifyOutages();
  }

  /** The next census repeats this, so losing it costs only a second. */
  private claim(owned: OwnedRun): void {
    owned.runner.census({ claims: [claimOf(owned)] }).catch(() => undefined);
  }
}

function claimOf({ handler }: OwnedRun): Claim {
  return { runId: handler.run.id, epoch: handler.run.epoch, outageAt: handler.outageAt };
}
