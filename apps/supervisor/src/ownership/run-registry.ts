import { type Fold, foldRun } from '#archive/fold';
import type { Claim } from '#contracts/messages/runner';
import type { Actor } from '#domain/actor';
import { Refusal } from '#domain/refusals';
import { pendingEffectsOf } from '#domain/run/pending-effects';
import type { Run } from '#domain/run/model/state';
import { JournalDamaged } from '#journal';
import type { SupervisorPorts } from '../ports/supervisor-ports.js';
import { RunStream } from '../commands/run-stream.js';
import { SupervisedRun } from './supervised-run.js';
import type { StandbyCache } from './standby-cache.js';

/** A journal that we cannot read is not folded again for each resent fact. */
const UNREADABLE_REMEMBERED_MS = 5000;

/** The runs that this supervisor has, and the taking over of those that it has not. */
export class RunRegistry {
  private readonly runs = new Map<string, SupervisedRun>();
  private readonly arriving = new Map<string, Promise<SupervisedRun>>();
  /** A run stays here through a thaw, until that thaw is journaled. */
  private readonly frozen = new Set<string>();

  constructor(
    private readonly ports: SupervisorPorts,
    private readonly understudy: StandbyCache,
  ) {}

  get all(): SupervisedRun[] {
    return [...this.runs.values()];
  }

  keeps(runId: string): boolean {
    return this.runs.has(runId);
  }

  /** Or has it on its way in. */
  has(runId: string): boolean {
    return this.runs.has(runId) || this.arriving.has(runId);
  }

  /** Takes the run over from the journal if need be. */
  get(runId: string): Promise<SupervisedRun> {
    const run = this.runs.get(runId);
    // A run is on its way in only before its takeover is journaled, or during a thaw.
    return this.arriving.get(runId) ?? (run ? Promise.resolve(run) : this.admit(runId, () => this.takeOver(runId)));
  }

  /** The journal is the truth again, including any append that seemed to fail, so the run is folded afresh. */
  thaw(frozen: SupervisedRun, actor?: Actor): Promise<SupervisedRun> {
    const { id } = frozen.handler.run;
    const isCurrent = this.runs.get(id) === frozen && !this.arriving.has(id);
    return isCurrent ? this.admit(id, () => this.takeOver(id, { actor, frozen })) : this.get(id);
  }

  /** Nobody else loads the run while `arrive` is under way. */
  admit(runId: string, arrive: () => Promise<SupervisedRun>): Promise<SupervisedRun> {
    const arrival = this.ports.lease ? this.underLease(runId, this.ports.lease, arrive) : arrive();
    const forget = () => this.arriving.delete(runId);
    this.arriving.set(runId, arrival);
    arrival.then(forget, (error: unknown) => {
      const code = Refusal.from(error)?.code;
      const isUnreadable = (code === 'journal_damaged' || code === 'journal_too_new') && !this.runs.has(runId);
      if (isUnreadable) this.ports.clock.after(UNREADABLE_REMEMBERED_MS, forget);
      else forget();
    });
    return arrival;
  }

  keep(run: Run, log: RunStream): SupervisedRun {
    const supervised = new SupervisedRun(run, log, this.ports, (changed) => this.review(changed));
    const previous = this.runs.get(run.id);
    this.runs.set(run.id, supervised);
    previous?.handler.retire();
    return supervised;
  }

  /** Resolves once no run is on its way in. */
  async arrived(): Promise<void> {
    await Promise.allSettled(this.arriving.values());
  }

  claimsOn(runnerId: string): Claim[] {
    return this.all.filter(({ handler: keeper }) => keeper.run.runnerId === runnerId).map(claimOf);
  }

  tellOutages(): void {
    this.ports.tellOutages([...this.frozen]);
  }

  private async underLease(
    runId: string,
    lease: NonNullable<SupervisorPorts['lease']>,
    arrive: () => Promise<SupervisedRun>,
  ): Promise<SupervisedRun> {
    if (!(await lease.acquire(runId).catch(() => false))) throw new Refusal('run_moving');
    return arrive().catch((error: unknown) => {
      if (!this.runs.has(runId)) lease.release(runId).catch(() => undefined);
      throw error;
    });
  }

  private async takeOver(
    runId: string,
    thaw?: { actor: Actor | undefined; frozen: SupervisedRun },
  ): Promise<SupervisedRun> {
    const { run, log } = await this.load(runId, thaw ? undefined : this.understudy.take(runId));
    if (run.endedAt !== null) return this.keep(run, log);
    if (!this.ports.runners.serves(run.runnerId)) throw new Refusal('run_elsewhere');

    const census = await this.ports.runners
      .link(run.runnerId)
      .census({ claims: [] })
      .catch(() => undefined);
    const hosted = census?.find((entry) => entry.hosting === run.hosting?.id);
    const supervised = this.keep(run, log);
    await supervised.handler.submit({
      type: 'TakeOver',
      outageAt: thaw?.frozen.handler.outageAt ?? hosted?.outageAt ?? null,
      runnerLost: census !== undefined && !hosted,
      ...(thaw?.actor && { thawedBy: thaw.actor }),
    });
    this.claim(supervised);
    this.ports.log.info('Took the run over', { runId, epoch: supervised.handler.run.epoch });
    return supervised;
  }

  private async load(runId: string, from: Fold | undefined) {
    const loaded = await foldRun(this.ports.journal, runId, from).catch((error: unknown) => {
      this.ports.log.error(`Run ${runId} cannot be read from the journal`, error, { runId });
      if (error instanceof Refusal) throw error;
      throw new Refusal(error instanceof JournalDamaged ? 'journal_damaged' : 'audit_unavailable');
    });
    if (!loaded) throw new Refusal('run_stale');
    return { run: loaded.run, log: new RunStream(runId, this.ports, loaded.last) };
  }

  private review(supervised: SupervisedRun): void {
    const { handler: keeper } = supervised;
    const { run } = keeper;
    const isFinished = run.endedAt !== null && supervised.isIdle && pendingEffectsOf(run).length === 0;
    if (isFinished && !keeper.retired) {
      supervised.runner.release({ runId: run.id }).catch(() => undefined);
      return keeper.retire();
    }
    if (this.runs.get(run.id) !== supervised) return;
    if (keeper.retired) {
      this.runs.delete(run.id);
      this.ports.lease?.release(run.id).catch(() => undefined);
    }

    const isFrozen = keeper.outageAt !== null && !keeper.retired;
    if (isFrozen === this.frozen.has(run.id)) return;
    if (isFrozen) {
      this.frozen.add(run.id);
      this.claim(supervised);
    } else this.frozen.delete(run.id);
    this.tellOutages();
  }

  /** The next census repeats this, so losing it costs only a second. */
  private claim(supervised: SupervisedRun): void {
    supervised.runner.census({ claims: [claimOf(supervised)] }).catch(() => undefined);
  }
}

function claimOf({ handler: keeper }: SupervisedRun): Claim {
  return { runId: keeper.run.id, epoch: keeper.run.epoch, outageAt: keeper.outageAt };
}
