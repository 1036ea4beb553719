import { holdsSecret, PIECE_OF_A_SECRETS_NAME, secrecyOf } from './secret-names.js';
import { MARK, type Span } from './spans.js';

// Every pattern here starts at a fixed word or at the start of a run, and repeats nothing ambiguous, so that no
// character is looked at more than a bounded number of times.

const TOKENS = [
  /(?<![\w-])(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|whsec_|dop_v1_|ya29\.)[\w-]{8,}/dg,
  /(?<![\w-])(?:(?:npm|hf|gsk)_[A-Za-z\d]{30,}|(?:pypi-|xai-|AIza)[\w-]{30,}|(?:AKIA|ASIA)[A-Z\d]{16}\b)/dg,
  /(?<![\w-])eyJ[\w-]*\.[\w-]+\.[\w-]*/dg,
];

/** The secret is the first group where there is one, and the whole match otherwise. */
const IN_CONTEXT = [
  /:\/\/[^\s/:@'"`]{0,256}:((?:[^\s/'"`$]|\$(?![({])){1,512})@/dg,
  /\bhttps?:\/\/([\w.~%-]{16,512})@/dg,
  /\b(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]+)/dg,
  /\b(?:Bearer[ \t]+|bearer[ \t]+(?=[\w.~+/-]{0,256}\d))(?![Tt]okens?\b|auth)([\w.~+/=-]{4,})/dg,
  /\bBasic[ \t]+(?![A-Z]?[a-z]+\b(?!=))([A-Za-z\d+/]{6,}={0,2})/dg,
];

/** Three dotted parts also make a host or a file name, so without the usual start they must look random. */
const DOTTED_TOKEN =
  /(?<![\w./-])(?=[\w-]{0,256}\d)[\w-]{10,}\.[\w-]{6,}\.(?=[\w-]{0,256}[A-Z])(?=[\w-]{0,256}\d)[\w-]{16,}/dg;
/** A quick test that must pass before `DOTTED_TOKEN` is tried. */
const DOTTED_END = /\.[\w-]{6,}\.[\w-]{16}/;

/** Its lines may be joined by real line breaks, by spaces, or by the `\n` of a JSON string. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z\d ]{0,32}PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\[rn]){1,64}(?:(?:Proc-Type|DEK-Info|Version|Comment): [\w ,.-]{1,80}(?![\w ,.-])|[A-Za-z\d+/=]{16,}(?![A-Za-z\d+/=])|[A-Za-z\d+/=]{1,15}(?=(?:\s|\\[rn]){1,64}(?:-----END|=\w{4})))){0,1024}(?:(?:\s|\\[rn]){0,64}-----END [A-Z\d ]{0,32}PRIVATE KEY(?: BLOCK)?-----)?/dg;

/** Options that take a password under a name that does not say so. A value starts where the match ends. */
const PASSWORD_OPTIONS = [
  /\b(?:mysql|mysqldump|mysqladmin|mariadb)\b[^\n;|&]{0,256}? -p(?=\S)/g,
  /\b(?:sshpass|(?:docker|podman) login)\b[^\n;|&]{0,256}? -p ?/g,
  /\bredis-cli\b[^\n;|&]{0,256}? -a /g,
];
const USER_AND_PASSWORD =
  /\bcurl\b[^\n;|&]{0,512}? (?:-[a-zA-Z]{0,8}u ?|--(?:proxy-)?user[ =])["']?[^\s:'"]{0,128}:((?:[^\s'"`$;|&]|\$(?![({\w]))+)/dg;
const PIPED_PASSWORD =
  /\b(?:echo(?: -n)?|printf(?: ['"]?%s(?:\\n)?['"]?)?) (?=[^\n|]{1,256}\| ?(?:sudo -\w{0,4}S|[^\n|;&]{0,256}--password-stdin|[^\n|;&]{0,64}--with-token))/g;

const NAME = /(?<![\w.-])([\w.-]{1,128})(?:\\?["'])?(?:[ \t]{0,8}(=>|:=|=(?![=~])|:(?![:/]))|(?= ))/y;
const NAME_CHARACTER = /[\w.-]/;
const PROSE =
  /\b(?:password|passwd|passphrase|secret|token|api[ _-]?key|private[ _-]?key|credential|otp|pin)(?: (?:value|code|required))?( (?:is|was))?:? +/gi;
const HARMLESS_WORD =
  /^(?:required|requested|needed|missing|unset|empty|prompt(?:ed)?|accepted|rejected|invalid|expired|incorrect|wrong|not|valid|set|an?|the|too|in|authentication|field|policy|manager|reset|code|string|number)\W*$/i;
const SCHEME = /(?:Bearer|Basic|Digest|Token|Negotiate|ApiKey) +/iy;

const BARE_VALUE = /(?:[^\s'"`;|&<>()$\\]|\\[^\s"'n]|\$(?![({]))+/y;
const REST_OF_HEADER =
  /(?:[^\r\n'"`$|&<>;\\]|;(?= ?[\w.-]{1,64}=)|(?<==)"[\w ./+=:@-]{0,512}"(?=[,;\r\n]|$)|\$(?![({\w]))+/y;
const QUOTED_VALUE = /"(?:[^"\\\r\n]|\\.)*|'[^'\r\n]*|\\"[^"\\\r\n]*/y;

/** Single words that a vendor's prefix or a JWT's header marks as credentials. */
export const tokensIn = (text: string): Span[] => matches(text, TOKENS);

/** Where the text around a value says that it is a credential. */
export function labelledSecretsIn(text: string): Span[] {
  const spans = matches(text, [
    ...(DOTTED_END.test(text) ? [DOTTED_TOKEN] : []),
    ...IN_CONTEXT,
    USER_AND_PASSWORD,
    PRIVATE_KEY,
  ]);
  for (const pattern of [...PASSWORD_OPTIONS, PIPED_PASSWORD]) {
    eachValue(allIn(text, pattern), spans, (found) => valueAt(text, endOf(found)));
  }
  eachValue(namesIn(text), spans, (found) => namedValue(text, found));
  eachValue(allIn(text, PROSE), spans, (found) => {
    const value = valueAt(text, endOf(found));
    const word = value ? text.slice(value.start, value.end) : '';
    // Without a verb, `grep token src` must stay readable, so the word has to look like a secret.
    const isSecret = found[1] ? !HARMLESS_WORD.test(word) : /\d/.test(word) && /^[^-./~][^/.]{3,}$/.test(word);
    return isSecret ? value : undefined;
  });
  return spans.flatMap((span) => withoutCode(text, span));
}

/** `matchAll` copies its pattern, which costs more than finding that a short text has no match. */
const allIn = (text: string, pattern: RegExp): Iterable<RegExpExecArray> =>
  text.search(pattern) < 0 ? [] : text.matchAll(pattern);

function matches(text: string, patterns: readonly RegExp[]): Span[] {
  return patterns.flatMap((pattern) =>
    Array.from(allIn(text, pattern), ({ indices }) => {
      const [start, end] = indices?.[1] ?? indices?.[0] ?? [0, 0];
      return { start, end };
    }),
  );
}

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

const endOf = (found: RegExpExecArray): number => found.index + found[0].length;

/** Skips what an earlier value covers, so that no stretch of text is read twice. */
function eachValue(
  matched: Iterable<RegExpExecArray>,
  spans: Span[],
  find: (found: RegExpExecArray) => Span | undefined,
): void {
  let covered = 0;
  for (const found of matched) {
    const span = found.index < covered ? undefined : find(found);
    if (!span) continue;
    spans.push(span);
    covered = span.end;
  }
}

function matchAt(pattern: RegExp, text: string, start: number): Span | undefined {
  pattern.lastIndex = start;
  return pattern.test(text) ? { start, end: pattern.lastIndex } : undefined;
}

function valueAt(text: string, at: number): Span | undefined {
  const quoted = matchAt(QUOTED_VALUE, text, at);
  if (!quoted) return matchAt(BARE_VALUE, text, at);
  // In `grep "token=" src` the quote closes a string, and opens no value.
  if (/^["'](?:[\s;|&)]|$)/.test(text.slice(at, at + 2)) && text[quoted.end] !== text[at]) return undefined;
  return { start: at + (text[at] === '\\' ? 2 : 1), end: quoted.end };
}

function namedValue(text: string, found: RegExpExecArray): Span | undefined {
  const [, name = '', separator] = found;
  const isOption = name.startsWith('--');
  if (separator === undefined && !isOption && !name.includes('_')) return undefined;
  if (secrecyOf(name) === 'no') return undefined;

  // In a shell, `TOKEN= cmd` assigns nothing. After a colon, the value may be on the next line.
  const gap =
    separator === '=' && !/\s=$/.test(found[0])
      ? undefined
      : matchAt(separator === ':' ? /\s{1,64}/y : /[ \t]{1,64}/y, text, endOf(found));
  let at = gap?.end ?? endOf(found);
  if (separator === undefined && (text[at] === '-' || name.startsWith('--no-'))) return undefined;
  const isHeader = separator === ':' && /(?:authorization|cookie)$/i.test(name);
  if (isHeader) at = matchAt(SCHEME, text, at)?.end ?? at;

  const startsLine = /(?:^|\n)[ \t]*$/.test(text.slice(Math.max(0, found.index - 64), found.index));
  const isPhrase = separator === ':' && (/passphrase$/i.test(name) || (startsLine && /password$/i.test(name)));
  const value = ((isHeader || isPhrase) && matchAt(REST_OF_HEADER, text, at)) || valueAt(text, at);
  if (!value) return undefined;
  const word = text.slice(value.start, value.end);
  if (!holdsSecret(name, word) || (separator === ':' && HARMLESS_WORD.test(word))) return undefined;
  if (separator === undefined && !isOption && !/^(?=.*\d)\w[\w/+=-]{11,}$/.test(word)) return undefined;
  // A bare value in JSON or in a list ends before its punctuation.
  const trailing = value.start === at ? (/[,}\] ]*$/.exec(word.slice(-32).replace(MARK, 'x'))?.[0].length ?? 0) : 0;
  return { start: value.start, end: value.end - trailing };
}

/** A substitution is code and a variable only a name, so a value is hidden up to the first of them. */
function withoutCode(text: string, { start, end }: Span): Span[] {
  const value = text.slice(start, end);
  if (/^\$(?:[A-Z_][A-Z\d_]*|[a-z_]+)$/.test(value)) return [];
  const code = value.search(/\$[({]|`|[<>]\(/);
  const hidden = code < 0 ? value.length : code;
  return hidden > 0 ? [{ start, end: start + hidden }] : [];
}
