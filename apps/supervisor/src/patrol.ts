import type { CensusEntry } from '#contracts/services/runner';
import type { Cancel } from '#domain/clock';
import { decodeEvent } from '#domain/run/envelope';
import type { SupervisorPorts } from './ports.js';
import type { Roster } from './roster.js';
import type { SupervisedRun } from './supervised-run.js';

const ROUND_EVERY_MS = 1000;
/** A run whose supervisor has not claimed it for this long has none. */
const ORPHANED_AFTER_MS = 5000;
/** Longer than the first append of a run may take. */
const ABANDONED_AFTER_MS = 15_000;

/** Compares the journal, the runner and the roster once a second, and mends where they differ. */
export class Patrol {
  private cancel: Cancel | undefined;
  private stopped = false;
  /** Whether each open stream belongs to our runner. */
  private ours = new Map<string, boolean>();

  constructor(
    private readonly roster: Roster,
    private readonly ports: SupervisorPorts,
  ) {}

  /** A supervisor that starts takes every open run at once, since whoever had them is gone. */
  async start(): Promise<void> {
    const runIds = await this.openRuns();
    await Promise.all(Array.from(runIds ?? [], (runId) => this.adopt(runId)));
    this.next();
  }

  stop(): void {
    this.stopped = true;
    this.cancel?.();
  }

  private next(): void {
    if (this.stopped) return;
    this.roster.tellOutages();
    this.cancel = this.ports.clock.after(ROUND_EVERY_MS, () => void this.round().finally(() => this.next()));
  }

  /** What the census is compared with is read before it, so a run that begins meanwhile is never taken for lost. */
  private async round(): Promise<void> {
    const kept = this.roster.all.map((run) => ({ run, hostingId: run.keeper.run.hosting?.id }));
    const open = await this.openRuns();
    // Such a run has ended, under another supervisor or by an append that seemed to fail.
    for (const { run } of kept) if (run.isIdle && open && !open.has(run.keeper.run.id)) run.keeper.retire();
    const census = await this.ports.runner.census({ claims: this.roster.claims() }).catch(() => undefined);
    if (!census || this.stopped) return;
    const hosted = new Map(census.map((entry) => [entry.runId, entry]));
    for (const { run, hostingId } of kept) this.compare(run, hostingId, hosted.get(run.keeper.run.id));
    if (!open) return;

    for (const runId of open) {
      const unclaimedMs = hosted.get(runId)?.unclaimedMs ?? Infinity;
      if (!this.roster.has(runId) && unclaimedMs > ORPHANED_AFTER_MS) void this.adopt(runId);
    }
    for (const { runId, unclaimedMs } of census) {
      if (unclaimedMs > ABANDONED_AFTER_MS && !this.roster.has(runId) && !open.has(runId)) this.release(runId);
    }
  }

  private compare({ keeper }: SupervisedRun, hostingId: string | undefined, entry: CensusEntry | undefined): void {
    if (hostingId === undefined || keeper.retired) return;
    if (entry?.hosting !== hostingId) {
      void keeper.note({ type: 'NoteRunnerLost', hostingId });
      // The new runner ends any agent that outlived the old one.
      if (!entry) this.release(keeper.run.id);
    } else if (entry.epoch > keeper.run.epoch) keeper.retire();
    else if (entry.outageAt !== null && entry.outageAt > (keeper.run.lastOutageAt ?? 0)) {
      void keeper.note({ type: 'NoteOutage', outageAt: entry.outageAt });
    }
  }

  /** Undefined while the journal cannot be read. */
  private async openRuns(): Promise<Set<string> | undefined> {
    try {
      const ours = new Map<string, boolean>();
      for (const { stream } of await this.ports.journal.openStreams()) {
        ours.set(stream, this.ours.get(stream) ?? (await this.isOurs(stream)));
      }
      this.ours = ours;
      return new Set([...ours.keys()].filter((runId) => ours.get(runId)));
    } catch (error) {
      this.ports.log.error('The open runs cannot be read from the journal', error);
      return undefined;
    }
  }

  /** A first event that cannot be read counts as ours, so that loading the run reports the damage. */
  private async isOurs(runId: string): Promise<boolean> {
    const [stored] = await this.ports.journal.read(runId, 1, 1);
    try {
      const first = stored && decodeEvent(stored);
      return first?.type !== 'RunStarted' || first.data.runnerId === this.ports.runnerId;
    } catch {
      return true;
    }
  }

  /** A failure is logged where it happens, and the next round tries again. */
  private adopt(runId: string): Promise<unknown> {
    return this.roster.get(runId).catch(() => undefined);
  }

  private release(runId: string): void {
    this.ports.runner.release({ runId }).catch(() => undefined);
  }
}
