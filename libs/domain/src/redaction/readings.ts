import type { Span } from './spans.js';

/** A text as a reader might put it together again, and the way back to where each piece came from. */
export interface Reading {
  readonly text: string;
  readonly source: (span: Span) => Span;
}

export const INVISIBLE = /(?![\t\n\r])[\p{Cc}\p{Cf}]/gu;

/** A control sequence, a control string, or a plain escape. The bounds keep an unfinished one from being rescanned. */
export const ESCAPE_SEQUENCE =
  /(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,4}[@-~]|\x1b[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[ -/]{0,4}[0-~]/g;

const PERCENT_ESCAPE =
  /%[0-7][\da-f]|%[cd][\da-f]%[89ab][\da-f]|%e[\da-f](?:%[89ab][\da-f]){2}|%f[0-4](?:%[89ab][\da-f]){3}/gi;

/** A line break, with the padding and the frame that a program draws around a row that it wrapped itself. */
const ROW_BREAK = /(?<![ │┃])[ │┃]*(?:[\r\n][ \r\n│┃]*|$)/g;

export const asWritten = (text: string): Reading => ({ text, source: (span) => span });
export const withoutInvisible = (reading: Reading): Reading => rewritten(reading, INVISIBLE, () => '');
export const withRowsJoined = (reading: Reading): Reading => rewritten(reading, ROW_BREAK, () => '');
export const withoutEscapes = (reading: Reading): Reading => rewritten(reading, ESCAPE_SEQUENCE, () => '');

/** Full-screen programs often move the cursor to the right instead of printing a space. */
export const withMovesAsSpaces = (reading: Reading): Reading =>
  rewritten(reading, /\x1b\[[\d;]{0,12}[CGH]/g, () => ' ');

export const percentDecoded = (reading: Reading): Reading =>
  rewritten(reading, PERCENT_ESCAPE, (escape) =>
    new TextDecoder('utf-8', { ignoreBOM: true }).decode(
      Uint8Array.from(escape.slice(1).split('%'), (hex) => parseInt(hex, 16)),
    ),
  );

/** Gives the same reading back if the pattern is not in it. A replacement is never longer than what it replaces. */
function rewritten(reading: Reading, pattern: RegExp, replace: (found: string) => string): Reading {
  const { text } = reading;
  if (text.search(pattern) < 0) return reading;
  const starts = new Uint32Array(text.length);
  const ends = new Uint32Array(text.length);
  let length = 0;
  let copied = 0;
  const copyUpTo = (end: number) => {
    for (; copied < end; copied++, length++) [starts[length], ends[length]] = [copied, copied + 1];
  };
  const result = text.replace(pattern, (found: string, at: number) => {
    copyUpTo(at);
    const replacement = replace(found);
    copied = at + found.length;
    starts.fill(at, length, length + replacement.length);
    ends.fill(copied, length, length + replacement.length);
    length += replacement.length;
    return replacement;
  });
  copyUpTo(text.length);
  return {
    text: result,
    source: ({ start, end }) => reading.source({ start: starts[start] ?? 0, end: ends[end - 1] ?? 0 }),
  };
}
