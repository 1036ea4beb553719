import type { Writable } from 'node:stream';
import type { TerminalSize } from '#domain/launch';
import { paint } from '../output/print.js';
import type { Row } from './rows.js';

export interface Display {
  size(): TerminalSize;
  draw(rows: readonly Row[]): void;
  ring(): void;
}

/** Whether cards can be drawn there, and answered by key. */
export function isInteractive(output: { readonly isTTY?: boolean }): boolean {
  return output.isTTY === true && process.stdin.isTTY && process.env.TERM !== 'dumb';
}

/** Draws on a terminal that was cleared. Call `forget` when something else may have changed what it shows. */
export function terminalDisplay(
  terminal: Writable & { readonly columns?: number; readonly rows?: number },
): Display & { forget(): void } {
  let drawn: readonly string[] = [];
  return {
    size: () => ({ cols: Number(terminal.columns) || 80, rows: Number(terminal.rows) || 24 }),
    ring: () => terminal.write('\x07'),
    forget: () => (drawn = []),
    // Only the rows that changed are drawn, so that text selected with the mouse stays selected.
    draw(rows) {
      const lines = rows.map(({ text, colour }) => paint(colour, text));
      terminal.write(lines.map((line, at) => (line === drawn[at] ? '' : `\x1b[${at + 1}H\x1b[2K${line}`)).join(''));
      drawn = lines;
    },
  };
}
