import type { Span } from './spans.js';

const BARE_VALUE = /(?:[^\s'"`;|&<>()$\\]|\\[^\s"'n]|\$(?![({]))+/y;
const QUOTED_VALUE = /"(?:[^"\\\r\n]|\\.)*|'[^'\r\n]*|\\"[^"\\\r\n]*/y;

/** `matchAll` copies its pattern, which costs more than finding that a short text has no match. */
export const allIn = (text: string, pattern: RegExp): Iterable<RegExpExecArray> =>
  text.search(pattern) < 0 ? [] : text.matchAll(pattern);

export const endOf = (found: RegExpExecArray): number => found.index + found[0].length;

/** The pattern must be sticky. */
export function matchAt(pattern: RegExp, text: string, start: number): Span | undefined {
  pattern.lastIndex = start;
  return pattern.test(text) ? { start, end: pattern.lastIndex } : undefined;
}

/** The word or the inside of the string that starts here. */
export function valueAt(text: string, at: number): Span | undefined {
  const quoted = matchAt(QUOTED_VALUE, text, at);
  if (!quoted) return matchAt(BARE_VALUE, text, at);
  // In `grep "token=" src` the quote closes a string, and opens no value.
  if (/^["'](?:[\s;|&),]|$)/.test(text.slice(at, at + 2)) && text[quoted.end] !== text[at]) return undefined;
  return { start: at + (text[at] === '\\' ? 2 : 1), end: quoted.end };
}

/** Skips what an earlier value covers, so that no stretch of text is read twice. */
export function valuesOf(
  matched: Iterable<RegExpExecArray>,
  find: (found: RegExpExecArray) => Span | undefined,
): Span[] {
  const spans: Span[] = [];
  for (const found of matched) {
    const span = found.index < (spans.at(-1)?.end ?? 0) ? undefined : find(found);
    if (span) spans.push(span);
  }
  return spans;
}

/** How much of a value is read to decide about it. Reading all of each one that is then spared would not be linear. */
const GLANCE = 256;

export interface Glance {
  /** The start of the value that `valueAt` would find. */
  readonly value: string;
  /** A little of what follows it. */
  readonly after: string;
  readonly isQuoted: boolean;
}

export function glanceAt(text: string, at: number): Glance {
  const near = text.slice(at, at + GLANCE);
  const { start, end } = valueAt(near, 0) ?? { start: 0, end: 0 };
  return { value: near.slice(start, end), after: text.slice(at + end, at + end + 80), isQuoted: start > 0 };
}
