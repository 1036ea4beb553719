import type { AppendedNews } from '#contracts/messages/projector';
import type { Cancel, Clock } from '#domain/clock';

const GATHER_MS = 25;

/** Tells the projectors of a run's appends a moment later and together, so that their reading never holds up an answer. */
export class AppendNotifier {
  private readonly untold = new Map<string, number[]>();
  private cancel: Cancel | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly tell: (news: AppendedNews) => void,
  ) {}

  add(runId: string, tookMs: number): void {
    const times = this.untold.get(runId) ?? [];
    this.untold.set(runId, times);
    times.push(tookMs);
    this.cancel ??= this.clock.after(GATHER_MS, () => this.flush());
  }

  flush(): void {
    this.cancel?.();
    this.cancel = undefined;
    for (const [runId, tookMs] of this.untold) this.tell({ runId, tookMs });
    this.untold.clear();
  }
}
