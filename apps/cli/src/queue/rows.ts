import { displayText } from '#domain/redaction/display';
import type { Colour } from '../output/print.js';

/** One row of the terminal. Its text holds no control character, and fits. */
export interface Row {
  readonly text: string;
  readonly colour?: Colour | undefined;
}

/**
 * Every other code point counts as two columns. string-width gives the usual width, but terminals differ on emoji and
 * joined characters, and a row that ran over would hide the end of what a person is about to allow.
 */
const NARROW = /^[\0-\u10ff\u1e00-\u22ff\u2500-\u25fc]$/;

/** Any text as rows, each of which begins with the margin. Nothing is left out. */
export function wrapped(
  text: string,
  cols: number,
  { margin = '', colour }: { margin?: string; colour?: Colour } = {},
) {
  const rows: Row[] = [];
  for (const line of displayText(text, Infinity).replaceAll('\t', '    ').split('\n')) {
    let [row, used] = ['', margin.length];
    for (const character of line) {
      const width = NARROW.test(character) ? 1 : 2;
      if (row && used + width > cols) {
        rows.push({ text: margin + row, colour });
        [row, used] = ['', margin.length];
      }
      row += character;
      used += width;
    }
    rows.push({ text: margin + row, colour });
  }
  return rows;
}

/** As much of any text as fits one row. */
export function clipped(text: string, cols: number, colour?: Colour): Row {
  const [first, more] = wrapped(text.slice(0, 2 * cols), cols - 1);
  return { text: `${first?.text ?? ''}${more ? '…' : ''}`, colour };
}
