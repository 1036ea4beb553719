const LINE_END = Buffer.from('\r\n');
const COLOUR = /\x1b\[[\d;]{0,64}m/g;
const RESETS = [Buffer.from('\x1b[0m'), Buffer.from('\x1b[m')];

/**
 * Drops the lines of a plain log that would scroll out of the scrollback within one write, but keeps the colours that
 * they set. The first `rows` lines stay to bring the cursor to the bottom, and the last `kept` to fill the screen.
 */
export function withoutScrolledAway(output: Uint8Array, rows: number, kept: number): Uint8Array {
  const bytes = Buffer.from(output.buffer, output.byteOffset, output.length);
  let [from, to] = [0, bytes.length];
  for (let line = 0; line < rows && from >= 0; line++) from = bytes.indexOf(LINE_END, from + 1);
  for (let line = 0; line <= kept && to > 0; line++) to = bytes.lastIndexOf(LINE_END, to - 1);
  if (from < 0 || to <= from) return output;

  const skipped = bytes.subarray(from, to);
  const sinceReset = RESETS.reduce((rest, reset) => rest.subarray(Math.max(0, rest.lastIndexOf(reset))), skipped);
  const colours = sinceReset.toString('latin1').match(COLOUR)?.join('') ?? '';
  return Buffer.concat([bytes.subarray(0, from), Buffer.from(colours), bytes.subarray(to)]);
}
