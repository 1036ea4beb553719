import type { AppendedEvent } from '#contracts/messages/projector';
import type { Cancel, Clock } from '#domain/clock';

const GATHER_MS = 25;

/** Notifies the projectors of appends in batches, a moment later, so that their reading never delays an answer. */
export class AppendNotifier {
  private readonly unsent = new Map<string, number[]>();
  private cancel: Cancel | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly emit: (event: AppendedEvent) => void,
  ) {}

  add(runId: string, tookMs: number): void {
    const times = this.unsent.get(runId) ?? [];
    this.unsent.set(runId, times);
    times.push(tookMs);
    this.cancel ??= this.clock.after(GATHER_MS, () => this.flush());
  }

  flush(): void {
    this.cancel?.();
    this.cancel = undefined;
    for (const [runId, tookMs] of this.unsent) this.emit({ runId, tookMs });
    this.unsent.clear();
  }
}
