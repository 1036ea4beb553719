import type { Clock } from '#domain/clock';
import { inTurn, TURN_MS } from '#platform/turns';
import type { Screen, Step } from '#terminal/screen/screen';

/** How long the thread may be held for a screen that an answer waits for. */
const HURRY_MS = 30;
const FINISH_MS = 1000;

interface Output {
  bytes: Uint8Array;
  readonly steps: Generator<Step, void>;
}

interface Action {
  readonly run: () => void;
  readonly isResize: boolean;
}

export interface FeedListener {
  drawn(bytes: Uint8Array, forViewers: Uint8Array): void;
  /** Nothing more should be read while the screen is behind. */
  behind(isBehind: boolean): void;
}

/**
 * Draws a program's output, at once if that is quick. The rest is drawn in turns with the other sessions, while the
 * program is held back. A resize or an exit waits behind the output that came before it.
 */
export class ScreenFeed {
  private readonly queue: (Output | Action)[] = [];
  private isWaitingForTurn = false;
  /** When the present stretch of work began, and when it last paused. */
  private busy = { since: 0, until: -Infinity };

  constructor(
    private readonly screen: Screen,
    private readonly listener: FeedListener,
  ) {}

  get isBehind(): boolean {
    return this.queue.length > 0;
  }

  add(bytes: Uint8Array): void {
    if (bytes.length > 0) this.enqueue({ bytes, steps: this.screen.steps(bytes) });
  }

  /** Of several resizes that wait with no output between them, only the last is made. */
  resize(run: () => void): void {
    const last = this.queue.at(-1);
    if (last && 'run' in last && last.isResize) this.queue.pop();
    const resize = { run, isResize: true };
    // Requests can come in a burst with no pause between them.
    if (this.queue.length > 0 || this.isWaitingForTurn || this.hasHadItsTurn()) this.postpone(resize);
    else this.enqueue(resize);
  }

  afterwards(run: () => void): void {
    this.enqueue({ run, isResize: false });
  }

  /** Resolves to whether all that has come so far was drawn within that time. */
  caughtUp(clock: Clock, withinMs: number): Promise<boolean> {
    return new Promise((resolve) => {
      const cancel = clock.after(withinMs, () => resolve(false));
      this.afterwards(() => {
        cancel();
        resolve(true);
      });
    });
  }

  hurry(): void {
    if (this.isBehind) this.work(performance.now() + HURRY_MS);
  }

  /** For a program that was stopped. If its output cannot be drawn soon, the rest is passed on undrawn. */
  async finish(clock: Clock): Promise<void> {
    if (!this.isBehind || (await this.caughtUp(clock, FINISH_MS))) return;
    this.screen.isFrozen = true;
    await new Promise<void>((resolve) => this.afterwards(resolve));
  }

  private hasHadItsTurn(): boolean {
    const now = performance.now();
    if (now - this.busy.until > TURN_MS) this.busy = { since: now, until: now };
    return now - this.busy.since > TURN_MS;
  }

  private enqueue(item: Output | Action): void {
    if (this.queue.push(item) > 1) return this.awaitTurn();
    this.work(this.hasHadItsTurn() ? 0 : this.busy.since + TURN_MS);
  }

  private postpone(item: Action): void {
    this.queue.push(item);
    this.awaitTurn();
  }

  /** Takes at least one step. The listener may bring more output, so it is told only once the queue is up to date. */
  private work(untilMs: number): void {
    for (let item; (item = this.queue[0]);) {
      if ('run' in item) {
        this.queue.shift();
        item.run();
      } else this.draw(item, untilMs);
      if ((this.busy.until = performance.now()) >= untilMs) break;
    }
    if (this.isBehind) this.awaitTurn();
  }

  private draw(output: Output, untilMs: number): void {
    const forViewers: Uint8Array[] = [];
    let count = 0;
    do {
      const step = output.steps.next().value;
      count += step?.count ?? 0;
      if (step?.forViewers.length) forViewers.push(step.forViewers);
    } while (count < output.bytes.length && performance.now() < untilMs);
    const drawn = output.bytes.subarray(0, count);
    output.bytes = output.bytes.subarray(count);
    if (output.bytes.length === 0) this.queue.shift();
    if (count > 0) this.listener.drawn(drawn, joined(forViewers));
  }

  private awaitTurn(): void {
    this.listener.behind(true);
    if (this.isWaitingForTurn) return;
    this.isWaitingForTurn = true;
    inTurn(() => {
      this.isWaitingForTurn = false;
      this.busy.since = performance.now();
      this.work(this.busy.since + TURN_MS);
      if (!this.isBehind) this.listener.behind(false);
    });
  }
}

/** Most output passes the filter as it is, in pieces that lie side by side and need no copy. */
function joined(pieces: readonly Uint8Array[]): Uint8Array {
  const [first] = pieces;
  let end = first?.byteOffset;
  const areAdjacent = pieces.every(({ buffer, byteOffset, length }) => {
    const follows = buffer === first?.buffer && byteOffset === end;
    end = byteOffset + length;
    return follows;
  });
  return first && end && areAdjacent
    ? Buffer.from(first.buffer, first.byteOffset, end - first.byteOffset)
    : Buffer.concat(pieces);
}
