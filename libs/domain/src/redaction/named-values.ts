import { isSecretUnder, type Label, STATE_OR_TYPE } from './labelled-value.js';
import { PIECE_OF_A_SECRETS_NAME, secrecyOf } from './secret-names.js';
import { MARK, type Span } from './spans.js';
import { isPlaceholder, isSentence, isSetting, looksGenerated, looksInvented } from './value-forms.js';
import { allIn, endOf, glanceAt, matchAt, valueAt, valuesOf } from './values.js';

const NAME = /(?<![\w.-])([\w.-]{1,128})(?:\\?["'])?(?:[ \t]{0,8}(=>|:=|=(?![=~])|:(?![:/]))|(?= ))/y;
const NAME_CHARACTER = /[\w.-]/;
const SCHEME = /(?:Bearer|Basic|Digest|Token|Negotiate|ApiKey) +/iy;
const REST_OF_LINE =
  /(?:[^\r\n'"`$|&<>;\\]|;(?= ?[\w.-]{1,64}=)|(?<==)"[\w ./+=:@-]{0,512}"(?=[,;\r\n]|$)|\$(?![({\w]))+/y;

/** A file with a place in it, or a test, as in `src/token.ts:12` and `token.spec.ts: passed`. */
const FILE_NAME =
  /\.(?:[cm]?[jt]sx?|json|ya?ml|py|rs|go|rb|java|kt|[ch](?:pp|c)?|cs|php|sh|md|txt|html|css|o|so(?:\.\d+)*)$/;

/** The values that stand under a secret's name, in a shell, a data file, a header, a URL or source code. */
export const namedValuesIn = (text: string): Span[] => valuesOf(namesIn(text), (found) => namedValue(text, found));

/** The names that could be a secret's, found by a piece of them, since looking at every word would take far longer. */
function* namesIn(text: string): Generator<RegExpExecArray> {
  let end = 0;
  for (const { index } of allIn(text, PIECE_OF_A_SECRETS_NAME)) {
    if (index < end) continue;
    let start = index;
    while (NAME_CHARACTER.test(text.charAt(start - 1))) start--;
    for (end = index; NAME_CHARACTER.test(text.charAt(end));) end++;
    NAME.lastIndex = start;
    const found = NAME.exec(text);
    if (found) yield found;
  }
}

function namedValue(text: string, found: RegExpExecArray): Span | undefined {
  const [whole, name = '', separator] = found;
  if (separator === undefined && !name.startsWith('--') && !name.includes('_')) return undefined;
  const secrecy = secrecyOf(name);
  if (secrecy === 'no' || FILE_NAME.test(name)) return undefined;

  // In a shell, `TOKEN= cmd` assigns nothing. After a colon, the value may be on the next line.
  const isTight = separator === '=' && !/\s=$/.test(whole);
  const gap = isTight ? undefined : matchAt(separator === ':' ? /\s{1,64}/y : /[ \t]{1,64}/y, text, endOf(found));
  const at = gap?.end ?? endOf(found);
  const near = text.slice(Math.max(0, found.index - 80), found.index);
  const before = near.slice(Math.max(near.lastIndexOf('\n'), near.lastIndexOf('\r')) + 1);
  const label = { name, secrecy, separator, isTight, before, gap: text.slice(endOf(found), at) };

  const line = separator === ':' && !/[\r\n]/.test(label.gap) ? restOfLine(text, at, label) : undefined;
  if (line) return line;
  const glance = glanceAt(text, at);
  // A bare value in JSON or in a list ends before its punctuation.
  const value = glance.isQuoted ? glance.value : withoutPunctuation(glance.value);
  if (value === '' || isSetting(value) || isPlaceholder(value)) return undefined;
  const after = glance.value.slice(value.length) + glance.after;
  if (!isSecretUnder(label, { value, after, isQuoted: glance.isQuoted })) return undefined;
  const span = valueAt(text, at);
  return span && !glance.isQuoted ? trimmed(text, span) : span;
}

const withoutPunctuation = (word: string): string =>
  word.slice(0, word.length - (/[,}\] ]*$/.exec(word.slice(-32).replace(MARK, 'x'))?.[0].length ?? 0));
const trimmed = (text: string, { start, end }: Span): Span => ({
  start,
  end: start + withoutPunctuation(text.slice(start, end)).length,
});

/** Headers and passphrases hold spaces. So does whatever a program prints after `Password:`, which is no secret. */
function restOfLine(text: string, at: number, { name, before }: Label): Span | undefined {
  const header = /(authorization|cookie)$/i.exec(name)?.[1]?.toLowerCase();
  const isPhrase = /passphrase$/i.test(name) || (/password$/i.test(name) && before.trim() === '');
  if (!header && !isPhrase) return undefined;
  const start = (header && matchAt(SCHEME, text, at)?.end) || at;
  const near = text.slice(start, start + 256);
  const value = near.slice(0, matchAt(REST_OF_LINE, near, 0)?.end ?? 0).trim();
  const [first = ''] = value.split(' ');
  if (value === '' || isPlaceholder(value) || STATE_OR_TYPE.test(first)) return undefined;
  const isOdd = /^[^(.]+$/.test(first) && !first.endsWith(',') && (looksInvented(first) || looksGenerated(first));
  const isHidden = header
    ? start > at || isOdd || /^[\w.-]+=[^\s=>]|^[\w-]+ \w+=/.test(value) || (value !== first && looksGenerated(value))
    : value !== first && (isOdd || (/^[a-z\d -]+$/i.test(value) && !isSentence(value)));
  const span = isHidden ? matchAt(REST_OF_LINE, text, start) : undefined;
  return span && trimmed(text, span);
}
