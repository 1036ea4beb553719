import type { Line, RowMark, Screen } from './screen.js';

/** How far above an empty cursor line a question may stand. */
const ROWS_ABOVE_MAX = 2;
const TYPED_KEPT_MAX = 4096;
/** More than a terminal takes in before its program reads. */
const AHEAD_KEPT_MAX = 32 * 1024;
const PASTE_MARKS = /\x1b\[20[01]~/g;
const ENDS_A_LINE = /[\r\n\x03\x04\x15]$/;
/** The terminal's reply to a query, as the kernel echoes it while nothing reads. */
const ECHOED_REPLY = /\^\[\[[?>]?[\d;]*(?:[cnRt]|\$y)|\^\[\][\d;]+rgb:[\da-f/]+\^\[\\/g;

/** What a line-oriented program printed last before the cursor, without the echo of anything typed. */
export interface PromptLine {
  readonly text: string;
  readonly firstRow: number;
  readonly whole: boolean;
  /** The line is above the cursor, which rests on an empty row. */
  readonly above: boolean;
  /** Nothing stands to the right of the cursor. */
  readonly atEnd: boolean;
  /** Keys were typed at this line, so it may still be open but is not a new question. */
  readonly typedAt: boolean;
  /** Changes when the same words are asked again. */
  readonly occurrence: number;
  /** The kernel holds typed text that was never entered, and would put it in front of an answer. */
  readonly draftPending: boolean;
}

interface Typing {
  /** The line as it stood at the first key, and the question in it. */
  readonly before: string;
  readonly question: string;
  readonly cursorAbove: boolean;
  keys: string;
  outputSince: boolean;
  /** The row was seen blank since the last key. */
  wasErased?: boolean;
}

/** Follows the cursor's row, to tell a question from the echo of keys and from the same words asked again. */
export class PromptLineTracker {
  private mark: RowMark | undefined;
  private typing: Typing | undefined;
  /** Keys that were typed on an empty row, where their echo would look like a question of its own. */
  private onEmptyRow: { readonly mark: RowMark; keys: string } | undefined;
  private occurrence = 0;
  private draftPending = false;
  private lastKeys = '';
  /** The keys since a line was typed before the one above it was read, as in a paste. Blanks are left out. */
  private typedAhead = '';
  private beforeResize: PromptLine | undefined;

  constructor(private readonly screen: Screen) {}

  /** `blockedReading` asks the kernel, so it is called only when needed to decide whether a key was consumed. */
  read(blockedReading: () => boolean): PromptLine | undefined {
    if (this.beforeResize) return this.beforeResize;
    const found = this.find();
    if (!found) return undefined;
    const { line, above } = found;
    if (above && this.typing && this.isErased(this.typing)) {
      this.typing.wasErased = true;
      return undefined;
    }
    this.followEcho(line);
    this.follow(line.firstRow);
    if (this.typing && this.askedAgain(this.typing, line.text, above, blockedReading)) this.nextOccurrence();
    const printed = this.typing ? printedSince(this.typing, line.text) : line.text.trim();
    const isEcho = printed === undefined || this.repeatsKeys(printed) || this.wasTypedAhead(line);
    return {
      text: (printed ?? this.typing?.question ?? '').replace(ECHOED_REPLY, '').trim(),
      firstRow: line.firstRow,
      whole: line.whole,
      above,
      atEnd: this.screen.cells(this.screen.cursor.row, this.screen.cursor.col).trim() === '',
      typedAt: isEcho,
      occurrence: this.occurrence,
      draftPending: this.draftPending,
    };
  }

  typed(rawKeys: string, canonical: boolean): void {
    const keys = rawKeys.replace(PASTE_MARKS, '');
    const line = this.read(() => false);
    if (line && !line.typedAt) this.typedAhead = '';
    if (this.typedAhead || /[\r\n][^\r\n]/.test(keys))
      this.typedAhead = ((this.typedAhead || '\n') + withoutBlanks(keys)).slice(-AHEAD_KEPT_MAX);
    if (!line || line.above) this.typeOnEmptyRow(keys);
    if (line && !(line.typedAt && this.typing)) {
      const before = this.find()?.line.text ?? '';
      this.typing = { before, question: line.text, cursorAbove: line.above, keys: '', outputSince: false };
    }
    if (this.typing) {
      this.typing.keys = (this.typing.keys + keys).slice(0, TYPED_KEPT_MAX);
      this.typing.outputSince = false;
      this.typing.wasErased = false;
    }
    this.beforeResize &&= { ...this.beforeResize, typedAt: true };
    this.lastKeys = ((ENDS_A_LINE.test(this.lastKeys) && keys !== '\r' ? '' : this.lastKeys) + keys).slice(-80);
    this.draftPending = canonical && !ENDS_A_LINE.test(keys);
  }

  /** Call before a resize, which cuts the cursor's line. The question is what it was until the program prints again. */
  resizing(): void {
    this.beforeResize = this.read(() => false);
  }

  output(): void {
    this.beforeResize = undefined;
    if (this.typing) this.typing.outputSince = true;
  }

  private find(): { line: Line; above: boolean } | undefined {
    const { row, col } = this.screen.cursor;
    const line = this.screen.line(row, col);
    if (line.text.trim() !== '') return { line, above: false };
    if (this.screen.row(row) !== '') return undefined;
    for (let above = row - 1; above >= row - ROWS_ABOVE_MAX; above--) {
      if (this.screen.row(above) !== '') return { line: this.screen.line(above), above: true };
    }
    return undefined;
  }

  /** The row that is being typed at is blank, as it is halfway through a repaint. What stands above it is no question. */
  private isErased({ keys }: Typing): boolean {
    return !ENDS_A_LINE.test(keys) && this.mark?.row() === this.screen.cursor.row;
  }

  private typeOnEmptyRow(keys: string): void {
    const { row } = this.screen.cursor;
    if (this.onEmptyRow?.mark.row() !== row) {
      this.onEmptyRow?.mark.dispose();
      this.onEmptyRow = { mark: this.screen.mark(row), keys: '' };
    }
    this.onEmptyRow.keys = (this.onEmptyRow.keys + keys).slice(0, TYPED_KEPT_MAX);
  }

  /** Keys echoed on an empty row belong to the question above, so the row changes and the occurrence does not. */
  private followEcho({ firstRow, text }: Line): void {
    if (this.onEmptyRow?.mark.row() !== firstRow) return;
    const { mark, keys } = this.onEmptyRow;
    const typing = { before: '', question: this.typing?.question ?? '', cursorAbove: false, keys, outputSince: true };
    this.onEmptyRow = undefined;
    if (printedSince(typing, text) === undefined) {
      this.mark?.dispose();
      this.mark = mark;
      this.typing = typing;
    } else mark.dispose();
  }

  private follow(row: number): void {
    // An editor or a pager uses the alternate screen, and when it exits the answered question is back as it was.
    if (this.mark?.row() === row || (this.screen.alternate && this.typing)) return;
    this.mark?.dispose();
    this.mark = this.screen.mark(row);
    this.nextOccurrence();
  }

  private nextOccurrence(): void {
    this.typing = undefined;
    this.occurrence++;
  }

  /** The program took the keys, and has drawn the bare question on the same row once more. */
  private askedAgain(typing: Typing, text: string, above: boolean, blockedReading: () => boolean): boolean {
    if (!typing.outputSince || above || typing.cursorAbove || text !== typing.before) return false;
    return /[\r\n]$/.test(typing.keys) || typing.wasErased === true || blockedReading();
  }

  /** Keys typed ahead are echoed later and elsewhere, and a program such as `cat` prints them back. */
  private repeatsKeys(text: string): boolean {
    const keys = this.lastKeys.trim();
    return keys.length > 1 && /[?:\])]$/.test(keys) && text.endsWith(keys);
  }

  /** The echo of a paste can pause anywhere, and a program that prints the lines back can break into it. */
  private wasTypedAhead({ text, whole }: Line): boolean {
    if (!this.typedAhead) return false;
    const shown = withoutBlanks(text);
    return this.typedAhead.includes(whole ? `\n${shown}` : shown) || this.typedAhead.endsWith(shown);
  }
}

/** A tab is echoed as spaces. */
function withoutBlanks(text: string): string {
  return text.replace(/[ \t]+/g, '').replaceAll('\r', '\n');
}

/** What the program has added to the row since keys were typed there, or undefined when it is all echo. */
function printedSince({ before, keys }: Typing, text: string): string | undefined {
  if (!text.startsWith(before.trimEnd())) return isFieldRedrawn(before, keys, text) ? undefined : text.trim();
  // Completion, history and erasing echo text that was never typed.
  if (/[\x00-\x09\x0b\x0c\x0e-\x1f\x7f]/.test(keys)) return undefined;
  const added = text.slice(before.trimEnd().length).trim();
  const echo = (keys.split(/[\r\n]/)[0] ?? '').trim();
  if (echo.startsWith(added) || /^[*•●]+$/.test(added)) return undefined;
  if (!added.startsWith(echo)) return added;
  return keys.length < TYPED_KEPT_MAX ? added.slice(echo.length).trim() : undefined;
}

/** At the first key a field may drop its hint or its default, and show the keys in their place. */
function isFieldRedrawn(before: string, keys: string, text: string): boolean {
  const label = (text.endsWith(keys) ? text.slice(0, -keys.length) : text.replace(/[*•●]+$/, '')).trimEnd();
  return label !== '' && label !== text.trimEnd() && before.startsWith(label);
}
