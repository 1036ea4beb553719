import serialize from '@xterm/addon-serialize';
import unicode11 from '@xterm/addon-unicode11';
import xterm, { type IBufferLine, type Terminal } from '@xterm/headless';
import type { TerminalSize } from '#domain/launch';
import { answerColourQueries } from './colour-queries.js';
import { OutputFilter } from './output-filter.js';
import { endOfPlainLog } from './plain-log.js';
import { withoutScrolledAway } from './scrolled-away.js';
import { endOfStep } from './steps.js';
import { limitCells, limitScrolls, unserializedState } from './xterm-internals.js';

/** A row costs 12 bytes a cell, and a waiting session should stay near 1 MB. */
const SCROLLBACK_ROWS = 200;
/** A drawing is made in one go, so that of a large terminal has less of its scrollback. */
const DRAWN_CELLS_MAX = 64_000;
/** A line that wraps over more rows is not a question, and joining it for every reading would cost too much. */
const WRAPPED_ROWS_MAX = 32;
/** A shorter write is not searched for plain lines that could be skipped. */
const LOG_BYTES_MIN = 1024;
const NEWLINE = 0x0a;
const NOTHING = new Uint8Array();
const HYPERLINK = 8;
const CURSOR_VISIBLE = 25;
const GREY = 8;
const SGR_MOUSE = 1006;

export interface Cursor {
  readonly row: number;
  readonly col: number;
  readonly visible: boolean;
}

export interface CellStyle {
  readonly bold: boolean;
  readonly inverse: boolean;
  readonly underline: boolean;
  /** In the grey that prompt libraries use for what is disabled. */
  readonly grey: boolean;
  /** Dim or grey. */
  readonly faint: boolean;
  readonly coloured: boolean;
  /** An opaque value, only for comparing with another cell's. */
  readonly background: number;
}

/** Rows that the terminal wrapped, joined again. */
export interface Line {
  readonly text: string;
  /** Negative in the scrollback. */
  readonly firstRow: number;
  /** False when its start is out of reach, or the program seems to have broken it by itself. */
  readonly whole: boolean;
}

/** How many more bytes of a write have been drawn, and what viewers may be shown of them. */
export interface Step {
  readonly count: number;
  readonly forViewers: Uint8Array;
}

/** Follows a row as it scrolls. */
export interface RowMark {
  /** Undefined once the row was cleared or dropped, or while the other screen is shown. */
  row(): number | undefined;
  dispose(): void;
}

/** The terminal as a person would see it. Writes are parsed at once, so it is never behind its output. */
export class Screen {
  title = '';
  /** Later output is only filtered. */
  isFrozen = false;
  private readonly terminal: Terminal;
  private readonly buffers: Terminal['buffer'];
  private readonly filter: OutputFilter;
  private readonly serializer = new serialize.SerializeAddon();
  /** The modes that xterm neither exposes nor serializes. */
  private readonly modes = new Map<number, boolean>();
  /** A scrolling region was set. Lines outside it overwrite each other, so none may be skipped as scrolled away. */
  private hasMargins = false;

  constructor(
    size: TerminalSize,
    reply: (text: string) => void = () => undefined,
    onSequence?: (sequence: string) => void,
  ) {
    this.filter = new OutputFilter(onSequence);
    this.terminal = new xterm.Terminal({
      cols: size.cols,
      rows: size.rows,
      scrollback: SCROLLBACK_ROWS,
      allowProposedApi: true,
      logLevel: 'off',
      windowOptions: { getWinSizeChars: true },
    });
    this.buffers = this.terminal.buffer;
    this.terminal.loadAddon(new unicode11.Unicode11Addon());
    this.terminal.loadAddon(this.serializer);
    this.terminal.unicode.activeVersion = '11';
    this.terminal.onTitleChange((title) => (this.title = title));
    this.terminal.onData((text) => {
      if (text !== '') reply(text);
    });
    answerColourQueries(this.terminal, reply);
    this.trackModes();
    limitScrolls(this.terminal);
    // xterm would keep the address of every link that was ever drawn in a row, and nothing here follows one.
    this.terminal.parser.registerOscHandler(HYPERLINK, () => true);
  }

  /** Returns what viewers may be shown of these bytes. */
  write(bytes: Uint8Array): Uint8Array {
    return Buffer.concat(Array.from(this.steps(bytes), ({ forViewers }) => forViewers));
  }

  /** Draws a little for each step that is taken. */
  *steps(bytes: Uint8Array): Generator<Step, void> {
    const logAt = bytes.length < LOG_BYTES_MIN ? 0 : bytes.indexOf(NEWLINE) + 1;
    yield* this.filtered(bytes.subarray(0, logAt));
    const maySkip = logAt > 0 && !this.filter.isHolding && !this.hasMargins;
    const log = bytes.subarray(logAt, maySkip ? endOfPlainLog(bytes, logAt) : logAt);
    const { rows } = this.terminal;
    const kept = withoutScrolledAway(log, rows, rows + SCROLLBACK_ROWS);
    for (const step of this.inSteps(kept)) {
      this.parse(step);
      yield kept === log ? { count: step.length, forViewers: step } : { count: 0, forViewers: NOTHING };
    }
    if (kept !== log) yield { count: log.length, forViewers: log };
    yield* this.filtered(bytes.subarray(logAt + log.length));
  }

  /** The output so far ends inside a sequence or a character. */
  get isMidSequence(): boolean {
    return this.filter.isHolding;
  }

  resize({ cols, rows }: TerminalSize): void {
    // xterm rewraps all rows before it drops those that no longer fit, which in one go could be 500 times as many.
    for (let between = this.terminal.cols >> 2; between > cols; between >>= 2)
      this.terminal.resize(between, this.terminal.rows);
    this.terminal.resize(cols, rows);
  }

  get size(): TerminalSize {
    return { cols: this.terminal.cols, rows: this.terminal.rows };
  }

  get cursor(): Cursor {
    const { cursorX, cursorY } = this.buffers.active;
    return { row: cursorY, col: cursorX, visible: this.modes.get(CURSOR_VISIBLE) ?? true };
  }

  get alternate(): boolean {
    return this.buffers.active.type === 'alternate';
  }

  get bracketedPaste(): boolean {
    return this.terminal.modes.bracketedPasteMode;
  }

  /** The program has said that the frame it is drawing is not complete. */
  get midFrame(): boolean {
    return this.terminal.modes.synchronizedOutputMode;
  }

  /** How many of the last bytes are the start of a sequence or a character, and so not yet drawn. */
  get unfinishedBytes(): number {
    return this.filter.heldBytes;
  }

  get scrolledRows(): number {
    return this.buffers.active.baseY;
  }

  /** A row up to the last cell that was written, and whether the terminal wrapped its line into the next. */
  written(row: number): { readonly text: string; readonly wraps: boolean } {
    const text = this.bufferRow(row)?.translateToString(true, 0, this.terminal.cols) ?? '';
    return { text, wraps: this.bufferRow(row + 1)?.isWrapped ?? false };
  }

  /** Negative rows are in the scrollback. */
  row(row: number): string {
    return this.cells(row).trimEnd();
  }

  /** The visible rows, down to the last that is not blank. */
  rows(): string[] {
    const rows = Array.from({ length: this.terminal.rows }, (_, row) => this.row(row));
    return rows.slice(0, rows.findLastIndex((row) => row !== '') + 1);
  }

  /** The line that ends in this row, up to a column. */
  line(row: number, endCol?: number): Line {
    let text = this.cells(row, 0, endCol);
    let firstRow = row;
    for (; this.bufferRow(firstRow)?.isWrapped; firstRow--) {
      if (row - firstRow >= WRAPPED_ROWS_MAX || !this.bufferRow(firstRow - 1)) return { text, firstRow, whole: false };
      // A wide character that did not fit leaves an unwritten cell behind, which is no space.
      text = (this.bufferRow(firstRow - 1)?.translateToString(true, 0, this.terminal.cols) ?? '') + text;
    }
    const brokenAbove = /[\p{L}\p{N}]/u.test(this.cells(firstRow - 1, this.terminal.cols - 1));
    return { text, firstRow, whole: !brokenAbove };
  }

  /** After a shrink xterm keeps cells beyond the width, so the end is always given. */
  cells(row: number, startCol = 0, endCol = this.terminal.cols): string {
    return this.bufferRow(row)?.translateToString(false, startCol, Math.min(endCol, this.terminal.cols)) ?? '';
  }

  style(row: number, col: number): CellStyle {
    const cell = this.bufferRow(row)?.getCell(col);
    const grey = !!cell?.isFgPalette() && cell.getFgColor() === GREY;
    return {
      bold: !!cell?.isBold(),
      inverse: !!cell?.isInverse(),
      underline: !!cell?.isUnderline(),
      grey,
      faint: grey || !!cell?.isDim(),
      coloured: cell?.isFgDefault() === false,
      background: cell?.getBgColor() ?? -1,
    };
  }

  /** A whole row, with a style for each index of its text, which wide characters make differ from its columns. */
  styledRow(row: number): { readonly text: string; readonly styles: readonly CellStyle[] } {
    const line = this.bufferRow(row);
    const cells = Array.from({ length: this.terminal.cols }, (_, col) => {
      const cell = line?.getCell(col);
      return cell?.getWidth() === 0 ? '' : cell?.getChars() || ' ';
    });
    const styles = cells.flatMap(({ length }, col) => Array<CellStyle>(length).fill(this.style(row, col)));
    return { text: cells.join(''), styles };
  }

  mark(row: number): RowMark {
    const { alternate } = this;
    const marker = alternate ? undefined : this.terminal.registerMarker(row - this.cursor.row);
    return {
      row: () => {
        if (this.alternate !== alternate || marker?.isDisposed) return undefined;
        return marker ? marker.line - this.buffers.active.baseY : row;
      },
      dispose: () => marker?.dispose(),
    };
  }

  text(): string {
    return this.rows().join('\n');
  }

  /** Escape sequences that bring a fresh terminal of this size to this state. */
  drawing(): string {
    const modes = [...this.modes].map(([mode, on]) => `\x1b[?${mode}${on ? 'h' : 'l'}`);
    const { cols, rows } = this.terminal;
    const scrollback = Math.max(0, Math.floor(DRAWN_CELLS_MAX / cols) - rows);
    return this.serializer.serialize({ scrollback }) + unserializedState(this.terminal) + modes.join('');
  }

  dispose(): void {
    this.isFrozen = true;
    this.terminal.dispose();
  }

  private *inSteps(bytes: Uint8Array): Generator<Uint8Array, void> {
    for (let from = 0; from < bytes.length;)
      yield bytes.subarray(from, (from = endOfStep(bytes, from, this.terminal.cols)));
  }

  private *filtered(bytes: Uint8Array): Generator<Step, void> {
    for (const step of this.inSteps(bytes)) {
      const { forScreen, forViewers } = this.filter.take(step);
      this.parse(forScreen);
      yield { count: step.length, forViewers };
    }
  }

  private parse(bytes: Uint8Array): void {
    if (bytes.length === 0 || this.isFrozen) return;
    limitCells(this.terminal);
    // xterm parses a write at once only if it follows input. Otherwise it waits for a timer, which costs a millisecond.
    this.terminal.input('', true);
    this.terminal.write(bytes);
  }

  private bufferRow(row: number): IBufferLine | undefined {
    const buffer = this.buffers.active;
    // The buffer is a ring, in which an index out of range finds some other row.
    return buffer.baseY + row < 0 || row >= this.terminal.rows ? undefined : buffer.getLine(buffer.baseY + row);
  }

  /** Each handler returns false, so that xterm's own runs too. */
  private trackModes(): void {
    const { parser } = this.terminal;
    for (const final of ['h', 'l']) {
      parser.registerCsiHandler({ prefix: '?', final }, (modes) => {
        for (const mode of [CURSOR_VISIBLE, SGR_MOUSE]) if (modes.includes(mode)) this.modes.set(mode, final === 'h');
        return false;
      });
    }
    parser.registerCsiHandler({ final: 'r' }, (margins) => {
      this.hasMargins ||= margins.some((row) => row !== 0);
      return false;
    });
    parser.registerEscHandler({ final: 'c' }, () => {
      this.modes.clear();
      return false;
    });
  }
}
