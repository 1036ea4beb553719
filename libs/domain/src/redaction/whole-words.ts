import type { Reading } from './readings.js';
import type { Span } from './spans.js';

/** So short and plain that it also turns up inside other words and numbers. */
const COULD_BE_PART = /^(?:\p{L}{1,8}|\d{1,5}|[\p{L}\d]{1,3})$/u;
/** The letter that ends `\n` or a cursor movement is no part of the word that follows it. */
const GOES_ON_BEFORE = /(?:(?<!\\|\x1b\[[\d;?]*)[\p{L}\d]|(?<=\x1b\[[\d;]*)m)$/u;
const GOES_ON_AFTER = /^[\p{L}\d]/u;

/**
 * Leaves out each short secret that is only a part of a longer word, as `test` is of `latest`: hiding it there spoils
 * the word and gives the secret away. The spans are in order. `written` is the text that the reading was made from.
 */
export function standingAlone(spans: readonly Span[], reading: Reading, written: string): Span[] {
  const { text } = reading;
  return spans.filter((span, at) => {
    if (span.end - span.start > 8 || !COULD_BE_PART.test(text.slice(span.start, span.end))) return true;
    // Joining rows or dropping a cursor movement also joins words, so a gap in either text will do.
    const source = () => reading.source(span);
    const starts = spans[at - 1]?.end === span.start || startsWord(text, span) || startsWord(written, source());
    return starts && (spans[at + 1]?.start === span.end || endsWord(text, span) || endsWord(written, source()));
  });
}

const startsWord = (text: string, { start }: Span): boolean =>
  !GOES_ON_BEFORE.test(text.slice(Math.max(0, start - 16), start));
const endsWord = (text: string, { end }: Span): boolean => !GOES_ON_AFTER.test(text.slice(end, end + 2));
