import { withoutTicking } from '../reading/wording.js';
import type { Screen } from '../screen/screen.js';

/** A program's first question must stand this long, which shows up a program that keeps replacing its question. */
const FIRST_MS = 50;
/** Once it has replaced one that nobody answered, each must stand this much longer than that one did. */
const MARGIN_MS = 500;
/** A question that lasted longer than this, such as one that timed out, leaves room to answer before it would go. */
const BRIEF_MS = 800;
const SWAP_KEPT_MS = 60_000;

/**
 * Says when the question at the cursor has stood long enough to be answered. An answer is written a moment after the last
 * look, and would go to whichever question has come by then.
 */
export class Steadiness {
  private watched: { readonly text: string; readonly since: number } | undefined;
  /** The last swap, and the longest that a brief question stood among the recent ones. */
  private swap = { at: -Infinity, stoodMs: 0 };
  private wasAnswered = false;

  constructor(private readonly screen: Screen) {}

  asked(now: number): void {
    this.watched ??= { text: this.textAtCursor(), since: now };
  }

  /** Every output is looked at, since a question can go and come back between two readings. */
  output(now: number): void {
    if (!this.watched) return;
    const [before, text] = [this.watched.text, this.textAtCursor()];
    if (text && withoutTicking(text) !== withoutTicking(before)) {
      const stoodMs = now - this.watched.since;
      const earlierMs = this.isRestless(now) ? this.swap.stoodMs : 0;
      this.swap = { at: now, stoodMs: Math.max(earlierMs, stoodMs < BRIEF_MS ? stoodMs : 0) };
      this.watched = undefined;
    } else if (text) {
      // Output that leaves the same text may have held another question in between. A countdown's tick has not.
      this.watched = { text, since: text === before ? now : this.watched.since };
    }
  }

  typed(): void {
    this.watched = undefined;
    this.wasAnswered = true;
  }

  isSteady(now: number): boolean {
    const standsMs = this.isRestless(now) ? this.swap.stoodMs + MARGIN_MS : this.wasAnswered ? 0 : FIRST_MS;
    return now - (this.watched?.since ?? now) >= standsMs;
  }

  private isRestless(now: number): boolean {
    return now - this.swap.at < SWAP_KEPT_MS;
  }

  private textAtCursor(): string {
    const { row, col } = this.screen.cursor;
    return this.screen.line(row, col).text.trim() || this.screen.row(row - 1);
  }
}
