import type { CensusEntry } from '#contracts/messages/runner';
import type { Cancel } from '#domain/clock';
import { decodeEvent } from '#domain/run/model/envelope';
import { logFailure } from '#platform/retry';
import type { SupervisorPorts } from '../ports/supervisor-ports.js';
import type { RunRegistry } from './run-registry.js';
import { appendRetryMs } from '../commands/run-stream.js';
import type { OwnedRun } from './owned-run.js';
import type { StandbyCache } from './standby-cache.js';

const RECONCILE_EVERY_MS = 1000;
/** Outside a cluster there are no leases, and a run that nobody has claimed for this long is taken over. */
const ORPHANED_AFTER_MS = 5000;
/** A runner's run that never reached the journal is released this long after its first append must have given up. */
const ABANDONED_MARGIN_MS = 5000;
/** Longer than a runner or NATS takes to restart. */
const SILENT_AFTER_MS = 20_000;

/** The runner of each open run, or null where its first event cannot be read. */
type OpenRuns = ReadonlyMap<string, string | null>;

interface Owned {
  readonly run: OwnedRun;
  readonly hostingId: string | undefined;
}

/** Once a second, compares the journal's open runs, the runners' runs and our own, and corrects any difference. */
export class Reconciler {
  private cancel: Cancel | undefined;
  private stopped = false;
  private isReconciling = false;
  private runnerOf: OpenRuns = new Map();
  /** By runner. */
  private readonly silentSince = new Map<string, number>();

  constructor(
    private readonly registry: RunRegistry,
    private readonly standbyCache: StandbyCache,
    private readonly syncs: readonly { syncAll(runs: readonly OwnedRun[]): Promise<void> }[],
    private readonly ports: SupervisorPorts,
  ) {}

  /** At its start a supervisor takes every open run that no lease protects, since the previous owner is gone. */
  async start(): Promise<void> {
    const open = await this.openRuns();
    await Promise.all(Array.from(open?.keys() ?? [], (runId) => this.adopt(runId)));
    this.scheduleNext();
  }

  stop(): void {
    this.stopped = true;
    this.cancel?.();
  }

  /** The timer does not wait for a pass: passes are slowest while the journal is down, when outages must be reported. */
  private scheduleNext(): void {
    if (this.stopped) return;
    this.registry.notifyOutages();
    this.cancel = this.ports.clock.after(RECONCILE_EVERY_MS, () => {
      this.scheduleNext();
      for (const sync of this.syncs) void sync.syncAll(this.registry.all);
      if (this.isReconciling) return;
      this.isReconciling = true;
      void this.reconcile().finally(() => (this.isReconciling = false));
    });
  }

  /** Our runs are listed before the census is taken, so a run that begins meanwhile is never taken for lost. */
  private async reconcile(): Promise<void> {
    const { lease, runners } = this.ports;
    const owned = this.registry.all.map((run) => ({ run, hostingId: run.handler.run.hosting?.id }));
    const open = await this.openRuns();
    // A run that is no longer open was ended by another supervisor, or by an append of ours that seemed to fail.
    for (const { run } of owned) if (run.isIdle && open && !open.has(run.handler.run.id)) run.handler.retire();
    for (const [runId, runnerId] of this.stopped ? [] : (open ?? [])) {
      if ((lease ?? runnerId === null) && !this.registry.has(runId)) void this.adopt(runId);
    }
    const ids = [...runners.present(), ...owned.map(({ run }) => run.handler.run.runnerId), ...(open?.values() ?? [])];
    for (const id of this.silentSince.keys()) if (!ids.includes(id)) this.silentSince.delete(id);
    await Promise.all([...new Set(ids)].flatMap((id) => (id === null ? [] : [this.reconcileRunner(id, owned, open)])));
  }

  private async reconcileRunner(runnerId: string, owned: readonly Owned[], open: OpenRuns | undefined): Promise<void> {
    const runner = this.ports.runners.client(runnerId);
    const census = await runner
      .census({ claims: this.registry.claimsOn(runnerId) })
      .catch(logFailure(this.ports.log, `The census of runner ${runnerId}`));
    if (this.stopped) return;
    const onRunner = owned.filter(({ run }) => run.handler.run.runnerId === runnerId);
    this.noteSilence(runnerId, census === undefined, onRunner);
    if (!census) return;
    const hosted = new Map(census.map((entry) => [entry.runId, entry]));
    for (const { run, hostingId } of onRunner) {
      if (run.isChecked) this.compare(run, hostingId, hosted.get(run.handler.run.id));
      else run.check(census).catch(logFailure(this.ports.log, `Checking the journal of run ${run.handler.run.id}`));
    }
    if (!open) return;

    for (const [runId, host] of open) {
      const unclaimedMs = hosted.get(runId)?.unclaimedMs ?? Infinity;
      if (host === runnerId && !this.registry.has(runId) && unclaimedMs > ORPHANED_AFTER_MS) void this.adopt(runId);
    }
    const abandonedAfterMs = appendRetryMs(this.ports) + ABANDONED_MARGIN_MS;
    const strays = census.filter(
      ({ runId, unclaimedMs }) => unclaimedMs > abandonedAfterMs && !this.registry.has(runId) && !open.has(runId),
    );
    await this.clearStrays(runnerId, strays).catch(logFailure(this.ports.log, `Clearing runner ${runnerId}`));
  }

  /** A run that is hosted but not open never began, or was ended without its runner, or is lost with its journal. */
  private async clearStrays(runnerId: string, strays: readonly CensusEntry[]): Promise<void> {
    const { journal, runners, log } = this.ports;
    const missing: string[] = [];
    for (const { runId, epoch } of strays) {
      this.release(runnerId, runId);
      if (epoch === 0) continue;
      const [head] = await journal.findStreams(runId, 1);
      // Its agents are left alive, since this supervisor may merely have been given the wrong journal.
      if (!head) missing.push(runId);
      else if (head.closedAtSeq !== null)
        runners
          .client(runnerId)
          .evict({ runId })
          .catch(logFailure(log, `Evicting run ${runId}`));
    }
    this.registry.setMissing(runnerId, missing);
  }

  private noteSilence(runnerId: string, isSilent: boolean, owned: readonly Owned[]): void {
    const now = this.ports.clock.now();
    const since = isSilent ? (this.silentSince.get(runnerId) ?? now) : null;
    if (since === null) this.silentSince.delete(runnerId);
    else this.silentSince.set(runnerId, since);
    if (since !== null && now - since < SILENT_AFTER_MS) return;
    for (const { handler, isChecked } of owned.map(({ run }) => run)) {
      const isNews = isSilent ? handler.run.silentSince === null : handler.run.silentSince !== null && isChecked;
      if (isNews && handler.run.hosting) void handler.submitBestEffort({ type: 'RecordSilence', since });
    }
  }

  private compare({ handler }: OwnedRun, hostingId: string | undefined, entry: CensusEntry | undefined): void {
    if (hostingId === undefined || handler.retired) return;
    if (entry?.hosting !== hostingId) {
      void handler.submitBestEffort({ type: 'RecordRunnerLost', hostingId });
      // The release makes a restarted runner end any agent that outlived its predecessor.
      if (!entry) this.release(handler.run.runnerId, handler.run.id);
    } else if (entry.epoch > handler.run.epoch) handler.retire();
    else if (entry.outageAt !== null && entry.outageAt > (handler.run.lastOutageAt ?? 0)) {
      void handler.submitBestEffort({ type: 'RecordOutage', outageAt: entry.outageAt });
    }
  }

  /** The open runs that are ours to supervise. Undefined while the journal cannot be read. */
  private async openRuns(): Promise<OpenRuns | undefined> {
    try {
      const runnerOf = new Map<string, string | null>();
      const heads = await this.ports.journal.openStreams();
      if (this.ports.lease) void this.standbyCache.follow(heads.filter(({ stream }) => !this.registry.owns(stream)));
      for (const { stream } of heads) {
        runnerOf.set(stream, this.runnerOf.get(stream) ?? (await this.readRunner(stream)));
      }
      this.runnerOf = runnerOf;
      // A run that cannot be read counts as ours, so that loading it reports the damage.
      return new Map([...runnerOf].filter(([, runnerId]) => runnerId === null || this.ports.runners.serves(runnerId)));
    } catch (error) {
      this.ports.log.error('The open runs cannot be read from the journal', error);
      return undefined;
    }
  }

  private async readRunner(runId: string): Promise<string | null> {
    const [stored] = await this.ports.journal.read(runId, 1, 1);
    try {
      const first = stored && decodeEvent(stored);
      return first?.type === 'RunStarted' ? first.data.runnerId : null;
    } catch {
      return null;
    }
  }

  /** If this fails, the next pass tries again. */
  private adopt(runId: string): Promise<unknown> {
    return this.registry.get(runId).catch(logFailure(this.ports.log, `Taking over run ${runId}`));
  }

  private release(runnerId: string, runId: string): void {
    this.ports.runners
      .client(runnerId)
      .release({ runId })
      .catch(logFailure(this.ports.log, `Releasing run ${runId}`));
  }
}
