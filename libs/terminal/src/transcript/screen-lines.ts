import type { TerminalSize } from '#domain/launch';
import { Screen } from '../screen/screen.js';
import type { PlainLines } from './plain-lines.js';

/** How long a line must be unchanged to be emitted. Longer than a second, so that a spinner's timer never is. */
const SETTLED_MS = 1500;
/** Well within the screen's scrollback, so that no row is lost between two writes. */
const ROWS_PER_WRITE = 50;
const HISTORY_LINES = 5000;
const ERASE_SCROLLBACK = '\x1b[3J';
export const WIPES_SCREEN = /^\x1b(?:\[2J|c|\[\?(?:\d+;)*(?:47|1047|1049)(?:;\d+)*[hl])$/;
const FRAME_ONLY = /^[\s\u2500-\u259f]*$/;

const encoder = new TextEncoder();

/**
 * Transcribes a program that redraws its screen. A line is emitted once: when it scrolls off, is about to be wiped, or
 * has been unchanged for a while along with all above it.
 */
export class ScreenLines {
  private readonly screen: Screen;
  private pending = '';
  private pendingRows = 0;
  /** The start of a wrapped line whose end has not scrolled off yet. */
  private head = '';
  private shown: { readonly text: string; readonly since: number }[] = [];
  private changedAt = 0;
  /** How many copies of each line were emitted already, and are still on the screen or may be drawn again. */
  private emitted: Map<string, number>;
  private history: string[];
  private lastWiped = new Set<string>();
  private owesBlank = false;

  constructor(size: TerminalSize, { lines, open, column }: PlainLines['state']) {
    this.screen = new Screen(size);
    this.history = lines.map((line) => withoutTabs(line).trimEnd());
    this.emitted = counted(this.history);
    for (const line of this.history) this.draw(`${line}\r\n`);
    this.draw(`${open}\x1b[${column + 1}G`);
  }

  /** Takes text, one control character or one escape sequence. */
  take(token: string): string {
    if (token === ERASE_SCROLLBACK) return '';
    const isTop = /\x1b\[(?:1?;1?|1)?H$/.test(this.pending.slice(-8));
    const wiped = WIPES_SCREEN.test(token) || (isTop && /^\x1b\[0?J$/.test(token)) ? this.beforeWipe() : '';
    this.pending += token;
    this.pendingRows += /^(?:[\n\v\f]|\x1b[DE])$/.test(token) ? 1 : token.length / this.screen.size.cols;
    return this.pendingRows < ROWS_PER_WRITE ? wiped : wiped + this.drawPending();
  }

  /** To be called after each run of tokens. */
  render(now: number): string {
    const scrolled = this.drawPending();
    const before = this.shown;
    this.shown = this.visible().map((text, at) => (before[at]?.text === text ? before[at] : { text, since: now }));
    this.changedAt = now;
    return scrolled;
  }

  tick(now: number): string {
    const moving = this.shown.findIndex(({ since }) => now - since < SETTLED_MS);
    const settled = this.shown.slice(0, moving < 0 ? undefined : moving).map(({ text }) => text);
    const lines = this.emitVisible(settled);
    if (now - this.changedAt >= SETTLED_MS) this.emitted = counted(settled);
    return lines;
  }

  end(): string {
    const rest = this.drawPending() + this.emitVisible(this.visible());
    this.screen.dispose();
    return rest;
  }

  resize(size: TerminalSize): void {
    this.screen.resize(size);
  }

  /** A program may wipe the screen for every frame, so only lines whose words are new in this one are emitted. */
  private beforeWipe(): string {
    const scrolled = this.drawPending();
    const words = (line: string) => line.replace(/\P{L}/gu, '');
    const visible = this.visible();
    const lines = this.emitVisible(visible.filter((line) => !this.lastWiped.has(words(line))));
    this.lastWiped = new Set(visible.map(words));
    this.emitted = counted(this.history);
    this.head = '';
    return scrolled + lines;
  }

  private drawPending(): string {
    const { pending } = this;
    [this.pending, this.pendingRows] = ['', 0];
    return this.draw(pending);
  }

  private draw(text: string): string {
    this.screen.write(encoder.encode(text));
    const { lines, rest } = this.linesIn(-this.screen.scrolledRows, 0);
    this.screen.write(encoder.encode(ERASE_SCROLLBACK));
    this.head = rest;
    this.shown.splice(0, lines.length);
    return lines.map((line) => (takeOne(this.emitted, line) ? '' : this.emit(line))).join('');
  }

  private visible(): string[] {
    const { lines } = this.linesIn(0, this.screen.size.rows);
    return lines.slice(0, lines.findLastIndex(Boolean) + 1);
  }

  private linesIn(firstRow: number, endRow: number): { lines: string[]; rest: string } {
    const lines: string[] = [];
    let rest = this.head;
    for (let row = firstRow; row < endRow; row++) {
      const { text, wraps } = this.screen.written(row);
      rest += text;
      if (wraps) continue;
      lines.push(rest.trimEnd());
      rest = '';
    }
    return { lines, rest };
  }

  /** Emits the lines that are new. They stay on the screen, so they are counted as emitted. */
  private emitVisible(lines: readonly string[]): string {
    const known = new Map(this.emitted);
    const fresh = lines.filter((line) => !takeOne(known, line));
    counted(fresh, this.emitted);
    return fresh.map((line) => this.emit(line)).join('');
  }

  private emit(line: string): string {
    const blank = this.owesBlank ? '\n' : '';
    this.owesBlank = FRAME_ONLY.test(line);
    if (this.owesBlank) return '';
    if (this.history.push(line) > 2 * HISTORY_LINES) this.history = this.history.slice(-HISTORY_LINES);
    return `${blank}${line}\n`;
  }
}

function counted(lines: readonly string[], counts = new Map<string, number>()): Map<string, number> {
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

function takeOne(counts: Map<string, number>, line: string): boolean {
  const count = counts.get(line) ?? 0;
  if (count > 1) counts.set(line, count - 1);
  else counts.delete(line);
  return count > 0;
}

/** Expands tabs as a terminal does. */
function withoutTabs(line: string): string {
  return line.split('\t').reduce((done, next) => `${done}${' '.repeat(8 - (done.length % 8))}${next}`);
}
