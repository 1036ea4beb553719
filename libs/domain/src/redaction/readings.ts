import type { Span } from './spans.js';

/** A text with something removed or decoded that could disguise a secret. `source` maps a span back to the original. */
export interface Reading {
  readonly text: string;
  readonly source: (span: Span) => Span;
}

export const INVISIBLE = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\p{Cf}]/gu;

/** A control sequence, a control string, or a plain escape. The bounds keep an unfinished one from being rescanned. */
export const ESCAPE_SEQUENCE =
  /(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,4}[@-~]|\x1b[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[ -/]{0,4}[0-~]/g;

const COLOUR = /\x1b\[[\d;]{0,64}[mK]/g;

const PERCENT_ESCAPE =
  /%[0-7][\da-f]|%[cd][\da-f]%[89ab][\da-f]|%e[\da-f](?:%[89ab][\da-f]){2}|%f[0-4](?:%[89ab][\da-f]){3}/gi;

/** A line break, with the padding and the frame that a program draws around a row that it wrapped itself. */
const ROW_BREAK = /[ │┃](?<![ │┃]{2})[ │┃]*(?:[\r\n][ \r\n│┃]*|$)|[\r\n][ \r\n│┃]*/g;

const asWritten = (text: string): Reading => ({ text, source: (span) => span });
export const withoutInvisible = (reading: Reading): Reading => rewritten(reading, INVISIBLE, '');
export const withRowsJoined = (reading: Reading): Reading => rewritten(reading, ROW_BREAK, '');
export const withoutEscapes = (reading: Reading): Reading => rewritten(reading, ESCAPE_SEQUENCE, '');

export interface Readings {
  readonly written: Reading;
  /** Without invisible characters. It is made when it is first asked for. */
  readonly visible: () => Reading;
  /** Without invisible characters or escape sequences. */
  readonly plain: Reading;
  /** Colours and erasures in a row are all that `plain` lacks, as in most logs. */
  readonly isOnlyColoured: boolean;
}

export function readingsOf(text: string): Readings {
  const written = asWritten(text);
  const uncoloured = rewritten(written, COLOUR, '');
  const isOnlyColoured = uncoloured.text.search(INVISIBLE) < 0;
  const plain = isOnlyColoured ? uncoloured : withoutInvisible(withoutEscapes(written));
  let visible = /[\x1b\x9b]/.test(text) ? undefined : plain;
  return { written, visible: () => (visible ??= withoutInvisible(written)), plain, isOnlyColoured };
}

/** Full-screen programs often move the cursor to the right instead of printing a space. */
export const withMovesAsSpaces = (reading: Reading): Reading => rewritten(reading, /\x1b\[[\d;]{0,12}[CGH]/g, ' ');

export const percentDecoded = (reading: Reading): Reading =>
  rewritten(reading, PERCENT_ESCAPE, (escape) =>
    new TextDecoder('utf-8', { ignoreBOM: true }).decode(
      Uint8Array.from(escape.slice(1).split('%'), (hex) => parseInt(hex, 16)),
    ),
  );

/** Gives the same reading back if the pattern is not in it. A replacement is never longer than what it replaces. */
function rewritten(reading: Reading, pattern: RegExp, replacement: string | ((found: string) => string)): Reading {
  const { text } = reading;
  if (text.search(pattern) < 0) return reading;
  // Most readings hold no secret, so the mapping to the original is only worked out once it is asked for.
  let changes: Change[] | undefined;
  const source = ({ start, end }: Span) => {
    changes ??= changesIn(text, pattern, typeof replacement === 'string' ? () => replacement : replacement);
    return reading.source({ start: originOf(start, changes).start, end: originOf(end - 1, changes).end });
  };
  return {
    text: typeof replacement === 'string' ? text.replace(pattern, replacement) : text.replace(pattern, replacement),
    source,
  };
}

/** Where a match was, and where its replacement is. */
interface Change {
  readonly was: Span;
  readonly now: Span;
}

function changesIn(text: string, pattern: RegExp, replace: (found: string) => string): Change[] {
  let removed = 0;
  return Array.from(text.matchAll(pattern), ({ 0: found, index }) => {
    const now = { start: index - removed, end: index - removed + replace(found).length };
    removed = index + found.length - now.end;
    return { was: { start: index, end: index + found.length }, now };
  });
}

function originOf(at: number, changes: readonly Change[]): Span {
  let [low, high] = [0, changes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((changes[middle]?.now.start ?? 0) <= at) low = middle + 1;
    else high = middle;
  }
  const before = changes[low - 1];
  if (before && at < before.now.end) return before.was;
  const start = at + (before ? before.was.end - before.now.end : 0);
  return { start, end: start + 1 };
}
