import { setImmediate as settle } from 'node:timers/promises';

const BEGINNING = Date.UTC(2030, 0, 1);

/** Fake time. One step fires one timer, and then lets every promise that it resolved run to its next wait. */
export class Time {
  now = BEGINNING;
  steps = 0;
  /** Latest first. */
  #timers = [];

  after(ms, action) {
    const timer = { at: this.now + Math.max(0, ms), action };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
    return () => (timer.action = undefined);
  }

  /** Fires the next timer that is due by `until`. False when there is none. */
  async step(until) {
    while (this.#timers.at(-1)?.at <= until) {
      const { at, action } = this.#timers.pop();
      if (!action) continue;
      this.now = at;
      this.steps++;
      action();
      await settle();
      return true;
    }
    this.now = until;
    return false;
  }
}

/** One process of a service. Nothing of it runs once it is dead, and nothing while it is paused. */
export class Life {
  dead = false;
  pausedUntil = 0;

  constructor(time) {
    this.time = time;
  }

  now() {
    return this.time.now;
  }

  after(ms, action) {
    let cancel;
    const fire = () => {
      if (this.dead) return;
      if (this.pausedUntil > this.time.now) cancel = this.time.after(this.pausedUntil - this.time.now, fire);
      else action();
    };
    cancel = this.time.after(ms, fire);
    return () => cancel();
  }
}
