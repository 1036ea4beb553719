const NEWLINE = 0x0a;
const ESCAPE = 0x1b;
const BRACKET = 0x5b;
const SEMICOLON = 0x3b;
const SETS_COLOUR = 0x6d;
const ERASES_LINE = 0x4b;
/** In UTF-8, each of the eight-bit controls begins with this. */
const MAYBE_CONTROL = 0xc2;
const PARAMETER_BYTES_MAX = 64;
/** Backspace, tab, line feed and carriage return. */
const HARMLESS_CONTROLS = (1 << 0x08) | (1 << 0x09) | (1 << 0x0a) | (1 << 0x0d);

/**
 * The end of the run of whole lines from `from` that hold only text, tabs, colours and erasures within the line. Such
 * lines need no filtering, and none of them can change another.
 */
export function endOfPlainLog(bytes: Uint8Array, from: number): number {
  let end = from;
  for (let at = from; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte >= 0x20) {
      if (byte === MAYBE_CONTROL && (bytes[at + 1] ?? 0) < 0xa0) break;
    } else if (byte === ESCAPE) {
      at = lastOfPlainSequence(bytes, at);
      if (at < 0) break;
    } else if (byte === NEWLINE) end = at + 1;
    else if (((HARMLESS_CONTROLS >> byte) & 1) === 0) break;
  }
  return end;
}

/** Negative if the sequence that starts here is neither a colour nor an erasure. */
function lastOfPlainSequence(bytes: Uint8Array, start: number): number {
  if (bytes[start + 1] !== BRACKET) return -1;
  for (let at = start + 2; at < bytes.length && at <= start + 2 + PARAMETER_BYTES_MAX; at++) {
    const byte = bytes[at] ?? 0;
    if (byte === SETS_COLOUR || byte === ERASES_LINE) return at;
    if ((byte < 0x30 || byte > 0x39) && byte !== SEMICOLON) break;
  }
  return -1;
}
