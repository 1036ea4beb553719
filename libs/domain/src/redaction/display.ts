const CUT = '…';

/** What would move the cursor, reorder the line or show as nothing. A tab is left alone, since it hides nothing. */
const DISGUISING = /(?![\t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
const ESCAPE_AT_END = /\\(?:u(?:\{[\dA-F]*)?)?$/;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\t': '\\t', '\n': '\\n', '\r': '\\r' };

const escape = (character: string): string =>
  SHORT_ESCAPES[character] ?? `\\u{${(character.codePointAt(0) ?? 0).toString(16).toUpperCase()}}`;

/** Untrusted text as it is safe to show, in at most `maxChars` characters. It keeps its lines. */
export function displayText(text: string, maxChars: number): string {
  return bounded(head(text, maxChars).replace(DISGUISING, escape), maxChars);
}

/** Like `displayText`, with tabs and line breaks escaped too. */
export function displayLine(text: string, maxChars: number): string {
  return displayText(head(text, maxChars).replace(/[\t\n]/g, escape), maxChars);
}

/** True of all text that was cut, and of the rare text that ends in an ellipsis of its own. */
export function mayBeCut(shown: string): boolean {
  return shown.endsWith(CUT);
}

/** Enough of the text to fill the bound and to show that there is more, since a character is at most two units. */
const head = (text: string, maxChars: number): string => text.slice(0, 2 * maxChars + 4);

function bounded(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const characters = Array.from(text);
  if (characters.length <= maxChars) return text;
  if (maxChars < 1) return '';
  const end = characters.slice(0, maxChars - 1).join('').length;
  // A letter keeps its accents, and a flag both its halves.
  const boundary = new Intl.Segmenter().segment(text).containing(end)?.index ?? end;
  return text.slice(0, boundary).replace(ESCAPE_AT_END, '') + CUT;
}
