import type { TerminalSize } from '#domain/launch';
import { ESCAPE_SEQUENCE } from '#domain/redaction/readings';
import { PlainLines } from './plain-lines.js';
import { ScreenLines, WIPES_SCREEN } from './screen-lines.js';

const TOKEN = new RegExp(String.raw`${ESCAPE_SEQUENCE.source}|\p{Cc}|\P{Cc}{1,100}`, 'gu');
const UNFINISHED_ESCAPE = /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}|\][^\x07\x1b]{0,4096}\x1b?|[ -/]{0,4})$/;
const LEAVES_THE_LINE = /^\x1b(?:\[[\d;]*[@ABEFHLMPSTXdefru]|\[1J|[8DEM])$/;

/**
 * Turns a terminal's output into plain lines for a log. Each method returns the text to append. An ordinary program's
 * output comes through as written, and a screen is emulated only once a program moves its cursor between lines.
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
