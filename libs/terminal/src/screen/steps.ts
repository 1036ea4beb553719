const ESCAPE = 0x1b;
const BRACKET = 0x5b;
const SEMICOLON = 0x3b;
/** In UTF-8, each of the eight-bit controls begins with this. */
const MAYBE_CONTROL = 0xc2;
/** The last bytes of colours, moves and erasures within a row. */
const CHEAP = new Set(Buffer.from('mABCDEFGHK'));
/** Any byte may cost as much as a row has cells, as a line feed does. */
const CELLS_PER_STEP = 512 * 1024;

/**
 * Where a step of drawing that begins at `from` must end, so that it takes a few milliseconds at worst. A sequence that
 * may touch the whole screen, such as a reset or a scroll, is the last of its step.
 */
export function endOfStep(bytes: Uint8Array, from: number, cols: number): number {
  const end = Math.min(bytes.length, from + Math.floor(CELLS_PER_STEP / Math.max(cols, 64)));
  let hasCostly = false;
  for (let at = from; at < end; at++) {
    const byte = bytes[at];
    if (byte !== ESCAPE && (byte !== MAYBE_CONTROL || (bytes[at + 1] ?? 0) >= 0xa0)) continue;
    if (hasCostly) return at;
    let last = at + 2;
    while (isParameter(bytes[last] ?? 0)) last++;
    hasCostly = byte !== ESCAPE || bytes[at + 1] !== BRACKET || !CHEAP.has(bytes[last] ?? 0);
  }
  return end;
}

function isParameter(byte: number): boolean {
  return byte >= 0x30 && byte <= SEMICOLON;
}
