import type { Terminal } from '@xterm/headless';
import { cellCharsMax } from '#domain/limits';

// What xterm has no API for. Its version is pinned, so check these names when it is raised.

interface BufferLine {
  readonly _combined: Readonly<Record<number, string | undefined>>;
  isCombined(index: number): number;
  addCodepointToCell: (this: BufferLine, index: number, codePoint: number, width: number) => void;
}

interface Core {
  registerCsiHandler(id: { final: string }, handle: (given: { readonly params: Int32Array }) => boolean): unknown;
  readonly buffer: Readonly<
    Record<'scrollTop' | 'scrollBottom' | 'savedX' | 'savedY' | 'ybase' | 'x' | 'y', number>
  > & {
    readonly lines: { get(index: number): BufferLine };
  };
  readonly _charsetService: {
    readonly glevel: number;
    readonly _charsets: readonly (Readonly<Record<string, string>> | undefined)[];
  };
}

const coreOf = (terminal: Terminal) => (terminal as unknown as { _core: Core })._core;

/** The limit of the terminal that is being written to. All the terminals of a thread share xterm's class of rows. */
let charsMax: number | undefined;

/** Call before each write. Combining marks that would make a cell longer than its limit are then dropped. */
export function limitCells(terminal: Terminal): void {
  const isPatched = charsMax !== undefined;
  charsMax = cellCharsMax(terminal.cols * terminal.rows);
  if (isPatched) return;
  const lines = Object.getPrototypeOf(coreOf(terminal).buffer.lines.get(0)) as BufferLine;
  const add = lines.addCodepointToCell;
  lines.addCodepointToCell = function (index, codePoint, width) {
    const isFull = this.isCombined(index) && (this._combined[index]?.length ?? 0) >= (charsMax ?? 0);
    if (!isFull) add.call(this, index, codePoint, width);
  };
}

/** xterm makes a new row for each one that is scrolled, inserted or deleted, though more than a screenful changes nothing. */
export function limitScrolls(terminal: Terminal): void {
  for (const final of 'LMST') {
    coreOf(terminal).registerCsiHandler({ final }, ({ params }) => {
      params[0] = Math.min(params[0] ?? 0, terminal.rows);
      return false;
    });
  }
}

/** Sequences for what xterm's serializer leaves out: the saved cursor, the scrolling region and line drawing. */
export function unserializedState(terminal: Terminal): string {
  const { buffer, _charsetService: charsets } = coreOf(terminal);
  const { scrollTop, scrollBottom, savedX, savedY, ybase, x, y } = buffer;
  const moveTo = (row: number, col: number) => `\x1b[${Math.max(row, 0) + 1};${col + 1}H`;
  const saved = savedX > 0 || savedY > ybase ? `${moveTo(savedY - ybase, savedX)}\x1b7` : '';
  const margins = scrollTop > 0 || scrollBottom < terminal.rows - 1 ? `\x1b[${scrollTop + 1};${scrollBottom + 1}r` : '';
  // A cursor that waits to wrap stands past the last column, where no move can put it.
  const cursor = saved || margins || x < terminal.cols ? moveTo(terminal.modes.originMode ? y - scrollTop : y, x) : '';
  const lineDrawing = ['\x1b(0', '\x1b)0'].filter((_, level) => charsets._charsets[level]?.q === '─');
  return saved + margins + cursor + lineDrawing.join('') + (charsets.glevel === 1 ? '\x0e' : '');
}
