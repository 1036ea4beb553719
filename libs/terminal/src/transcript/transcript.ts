import type { TerminalSize } from '#domain/launch';
import { ESCAPE_SEQUENCE } from '#domain/redaction/readings';
import { PlainLines } from './plain-lines.js';
import { ScreenLines, WIPES_SCREEN } from './screen-lines.js';

const TOKEN = new RegExp(String.raw`${ESCAPE_SEQUENCE.source}|\p{Cc}|\P{Cc}{1,100}`, 'gu');
const UNFINISHED_ESCAPE = /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}|\][^\x07\x1b]{0,4096}\x1b?|[ -/]{0,4})$/;
const LEAVES_THE_LINE = /^\x1b(?:\[[\d;]*[@ABEFHLMPSTXdefru]|\[1J|[8DEM])$/;

/**
 * A terminal's output as plain lines, for a log. Each method gives the text that can now be added to it. An ordinary
 * program's output comes through as it was written. A screen is emulated only once a program has moved about on it.
 */
export class Transcript {
  private lines: PlainLines | ScreenLines;
  private held = '';

  constructor(private size: TerminalSize) {
    this.lines = new PlainLines(size.rows);
  }

  push(output: string, now: number): string {
    const text = this.held + output;
    this.held = UNFINISHED_ESCAPE.exec(text)?.[0] ?? '';
    let added = '';
    for (const [token] of text.slice(0, text.length - this.held.length).matchAll(TOKEN)) {
      if (this.lines instanceof PlainLines && (LEAVES_THE_LINE.test(token) || WIPES_SCREEN.test(token))) {
        added += this.lines.breakOff();
        this.lines = new ScreenLines(this.size, this.lines.state);
      }
      added += this.lines.take(token, now);
    }
    return this.lines instanceof ScreenLines ? added + this.lines.render(now) : added;
  }

  /** To be called a few times a second. */
  tick(now: number): string {
    return this.lines.tick(now);
  }

  end(): string {
    return this.lines.end();
  }

  resize(size: TerminalSize): void {
    if (size.cols === this.size.cols && size.rows === this.size.rows) return;
    this.size = size;
    if (this.lines instanceof ScreenLines) this.lines.resize(size);
  }
}
