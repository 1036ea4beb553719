/** How long an unfinished line, such as a question, waits to be emitted. One that was redrawn may be a progress bar. */
const QUIET_MS = { appended: 300, redrawn: 2000 };
const LINE_CHARS_MAX = 65_536;
const COLUMN_MAX = 1000;
const WITHIN_A_LINE = /^\x1b\[(\d*)([CDGJK])$/;

/** Transcribes a program whose cursor never leaves the current line. Lines keep their length, tabs and spaces. */
export class PlainLines {
  private text = '';
  private column = 0;
  private emitted = '';
  private wasRedrawn = false;
  private changedAt = 0;
  private readonly finished: string[] = [];

  constructor(private readonly remembered: number) {}

  /** The last finished lines, the unfinished one, and the cursor's column in it. */
  get state(): { readonly lines: readonly string[]; readonly open: string; readonly column: number } {
    return { lines: this.finished.slice(-this.remembered), open: this.text, column: this.column };
  }

  /** Takes text, one control character or one escape sequence. */
  take(token: string, now: number): string {
    this.changedAt = now;
    if (token === '\n') return this.endLine();
    if (token === '\r') this.column = 0;
    else if (token === '\b') this.column = Math.max(0, this.column - 1);
    else if (token.startsWith('\x1b')) this.move(token);
    else if (token === '\t' || !/^\p{Cc}/u.test(token)) this.write(token);
    return this.text.length > LINE_CHARS_MAX ? this.flushLine() : '';
  }

  tick(now: number): string {
    return now - this.changedAt >= QUIET_MS[this.wasRedrawn ? 'redrawn' : 'appended'] ? this.emitNew() : '';
  }

  end(): string {
    return this.emitNew();
  }

  /** Ends a partly emitted line, for when `ScreenLines` takes over. */
  breakOff(): string {
    return this.emitted ? '\n' : '';
  }

  private write(text: string): void {
    const { column } = this;
    this.column += text.length;
    if (column < this.text.length) {
      this.wasRedrawn = true;
      this.text = this.text.slice(0, column) + text + this.text.slice(this.column);
    } else this.text = this.text.padEnd(column) + text;
  }

  private move(sequence: string): void {
    const [, digits, action] = WITHIN_A_LINE.exec(sequence) ?? [];
    const count = Math.min(COLUMN_MAX, Number(digits) || 1);
    if (action === 'C') this.column += count;
    if (action === 'D') this.column = Math.max(0, this.column - count);
    if (action === 'G') this.column = count - 1;
    if (action !== 'J' && action !== 'K') return;
    const before = this.text;
    if (digits === '1') this.text = before.slice(this.column + 1).padStart(before.length);
    else this.text = digits === '2' ? '' : before.slice(0, this.column);
    this.wasRedrawn ||= this.text !== before;
  }

  private emitNew(): string {
    const { emitted } = this;
    const text = this.wasRedrawn ? this.text.trimEnd() : this.text;
    if (emitted.startsWith(text)) return '';
    this.emitted = text;
    return text.startsWith(emitted) ? text.slice(emitted.length) : `\n${text}`;
  }

  private endLine(): string {
    if (this.finished.push(this.text) > 2 * this.remembered) this.finished.splice(0, this.remembered);
    return `${this.flushLine()}\n`;
  }

  private flushLine(): string {
    const rest = this.emitNew();
    [this.text, this.emitted, this.column, this.wasRedrawn] = ['', '', 0, false];
    return rest;
  }
}
