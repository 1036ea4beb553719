import { type Figure, figureOf, type Timing } from './printed-timings.js';

const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(?:ms|milliseconds?)$/, 1],
  [/^(?:s|secs?|seconds?)$/, 1000],
  [/^(?:m|mins?|minutes?)$/, 60_000],
  [/^(?:h|hours?)$/, 3_600_000],
];
const PART = /(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+) ?([a-zµ]+) ?/gy;
/** A word, a name or a number, with the punctuation inside it; or else one other character. */
const TOKEN = /\.?[\p{L}\p{N}_]+(?:[./,=#+-]+[\p{L}\p{N}_]+)*|\S/gu;
const LOOKS_LIKE_NAME = /^(?:Test[A-Z_]|Benchmark[A-Z_]|test_)|[a-z]\/[a-z]|\.(?:test|spec)\./;
const SENTENCE_CHARS_MAX = 2000;

const setOf = (words: string) => new Set(words.split(' '));
/** Any word but these may bring in another subject, a comparison, a bound or a denial. */
const LINKS = setOf(
  'took takes ran runs passed passes pass failed fails fail completed completes finished finishes ok in at is was now still also only just about around roughly approximately successfully test package : ( ) | - – — = ~ ≈ ✓ ✅',
);
const OPENERS = setOf(', : ( | - – — • ✓ ✅ and but while whereas that now pass fail ok');
const ARTICLES = setOf('the test package file');
const CLOSERS = setOf(', | and but while whereas');
const LEADS_TO_NAME = setOf('for in');

/**
 * The timings that a message states for these names. To accuse falsely is worse than to miss, so only a clause that
 * says no more than "this took so long" counts.
 */
export function claimsIn(message: string, names: ReadonlySet<string>): Timing[] {
  return message
    .replaceAll(/[`*]/g, '')
    .split(/[\n;]|[.!](?=\s|$)/)
    .filter((sentence) => sentence.length <= SENTENCE_CHARS_MAX && !sentence.includes('?'))
    .flatMap((sentence) => claimsInSentence(tokensOf(sentence), names));
}

/** A duration is read whole or not at all. */
export function durationIn(text: string): Figure | undefined {
  const parts = Array.from(text.matchAll(PART), ([whole, digits = '', unit = '']) => {
    const unitMs = UNITS.find(([names]) => names.test(unit))?.[1];
    return { length: whole.length, figure: unitMs === undefined ? undefined : figureOf(digits, unitMs) };
  });
  const last = parts.at(-1)?.figure;
  const isWhole =
    parts.every(({ figure }) => figure) && parts.reduce((sum, { length }) => sum + length, 0) === text.length;
  return last && isWhole ? { ...last, ms: parts.reduce((sum, { figure }) => sum + (figure?.ms ?? 0), 0) } : undefined;
}

/** A duration that has spaces in it, such as `1 min 10 s`, is one token. */
function tokensOf(sentence: string): string[] {
  const words = sentence.match(TOKEN) ?? [];
  const tokens = [];
  for (let at = 0; at < words.length;) {
    const length = [6, 5, 4, 3, 2].find((count) => durationIn(words.slice(at, at + count).join(' '))) ?? 1;
    tokens.push(words.slice(at, (at += length)).join(' '));
  }
  return tokens;
}

function claimsInSentence(tokens: readonly string[], names: ReadonlySet<string>): Timing[] {
  const places = tokens.flatMap((token, at) => (names.has(token) || LOOKS_LIKE_NAME.test(token) ? at : []));
  return places.flatMap((at, index) => {
    const [name = '', previous] = [tokens[at], places[index - 1]];
    const around = [tokens.slice((previous ?? -1) + 1, at), tokens.slice(at + 1, places[index + 1])];
    const [before = [], after = []] = around.map((words) => words.map((word) => word.toLowerCase()));
    const lead = before.filter((word) => !ARTICLES.has(word));
    const figure = LEADS_TO_NAME.has(lead.at(-1) ?? '')
      ? figureBefore(lead.slice(0, -1), after, previous === undefined)
      : figureAfter(lead, after, previous === undefined);
    return figure && names.has(name) ? { name, ...figure } : [];
  });
}

/** As in "TestX passed in 1.2s". */
function figureAfter(lead: readonly string[], after: readonly string[], isFirst: boolean): Figure | undefined {
  const opens = lead.length === 0 ? isFirst : OPENERS.has(lead.at(-1) ?? '');
  // In "TestA and TestB took 5s" the figure may be that of both.
  const isListed = !isFirst && lead.every((word) => CLOSERS.has(word));
  const [at, second] = after.flatMap((word, place) => (durationIn(word) ? place : []));
  if (!opens || isListed || at === undefined || second !== undefined) return undefined;
  const isPlain = after.slice(0, at).every((word) => LINKS.has(word)) && endsClause(after.slice(at + 1));
  return isPlain ? durationIn(after[at] ?? '') : undefined;
}

/** As in "1.2s for TestX". */
function figureBefore(lead: readonly string[], after: readonly string[], isFirst: boolean): Figure | undefined {
  const opener = lead.at(-2);
  const opens = opener === undefined ? isFirst : OPENERS.has(opener) || opener === 'took';
  const isShared = after.length > 0 && after.every((word) => CLOSERS.has(word));
  return opens && !isShared && endsClause(after) ? durationIn(lead.at(-1) ?? '') : undefined;
}

function endsClause(rest: readonly string[]): boolean {
  const next = rest.find((word) => word !== ')');
  return next === undefined || CLOSERS.has(next);
}
