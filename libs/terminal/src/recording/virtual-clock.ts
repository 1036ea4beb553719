import type { Cancel, Clock } from '#domain/clock';

interface Timer {
  readonly at: number;
  readonly action: () => void;
}

/** A clock that moves only through `advanceTo`. */
export class VirtualClock implements Clock {
  private time = 0;
  private readonly timers = new Set<Timer>();

  now(): number {
    return this.time;
  }

  after(ms: number, action: () => void): Cancel {
    const timer = { at: this.time + ms, action };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  /** Runs each timer that falls due on the way, at its own time. */
  advanceTo(time: number): void {
    for (let next = this.due(time); next; next = this.due(time)) {
      this.timers.delete(next);
      this.time = Math.max(this.time, next.at);
      next.action();
    }
    this.time = Math.max(this.time, time);
  }

  private due(time: number): Timer | undefined {
    let first: Timer | undefined;
    for (const timer of this.timers) if (timer.at <= time && timer.at < (first?.at ?? Infinity)) first = timer;
    return first;
  }
}
