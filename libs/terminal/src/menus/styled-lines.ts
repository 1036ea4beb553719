import type { CellStyle } from '../screen/screen.js';
import type { View } from '../screen/view.js';

/** Rows that were wrapped, joined again, with a style for each index of the text. */
export interface StyledLine {
  readonly row: number;
  readonly text: string;
  readonly styles: readonly CellStyle[];
}

const STARTS_WITH_A_WORD = /^ ?[^\s❯▸◯◉○●✔│└─]+/;

/** The lines from this row down. */
export function styledLines({ screen, rows }: View, from: number): StyledLine[] {
  const lines: StyledLine[] = [];
  let goesOn = false;
  for (let row = from; row < rows.length; row++) {
    const written = screen.written(row);
    const whole = screen.styledRow(row);
    const before = goesOn ? lines.pop() : undefined;
    // Some libraries wrap a line themselves, before the first word that does not fit.
    const word = STARTS_WITH_A_WORD.exec(rows[row + 1] ?? '')?.[0];
    const room = whole.text.length - written.text.length;
    goesOn = written.wraps || (word !== undefined && word.length >= room && !written.text.endsWith('─'));
    const lostASpace = goesOn && !written.wraps && room > 0;
    const text = written.wraps ? written.text : written.text.trimEnd() + (lostASpace ? ' ' : '');
    lines.push({
      row: before?.row ?? row,
      text: (before?.text ?? '') + text,
      styles: [...(before?.styles ?? []), ...whole.styles.slice(0, text.length)],
    });
  }
  return lines;
}

/** Splits an option's text where it turns faint, which is how a hint is set apart from its label. */
export function labelAndDetail({ text, styles }: StyledLine, start: number): { label: string; detail: string } {
  let end = text.length;
  while (end > start && (text[end - 1] === ' ' || styles[end - 1]?.faint)) end--;
  if (end === start) end = text.length;
  const detail = text.slice(end).trim();
  return { label: text.slice(start, end), detail: detail.replace(/^- |^\((.*)\)$/, '$1') };
}
