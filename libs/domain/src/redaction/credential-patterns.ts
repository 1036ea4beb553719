import { namedValuesIn } from './named-values.js';
import { secretsInUrls } from './secret-urls.js';
import { PIECE_OF_A_SECRETS_NAME } from './secret-names.js';
import type { Span } from './spans.js';
import {
  couldDescribe,
  hasOddDigits,
  isCommonValue,
  isPlaceholder,
  looksGenerated,
  looksInvented,
} from './value-forms.js';
import { allIn, endOf, glanceAt, valueAt, valuesOf } from './values.js';

// Every pattern here starts at a fixed word or at the start of a run, and repeats nothing ambiguous, so that no
// character is looked at more than a bounded number of times.

const TOKENS = [
  /(?<![\w-])(?:sk-(?!ssh-|ecdsa-)|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|whsec_|dop_v1_|ya29\.)[\w-]{8,}/dg,
  /(?<![\w-])(?:(?:npm|hf|gsk)_[A-Za-z\d]{30,}|(?:pypi-|xai-|AIza)[\w-]{30,}|(?:AKIA|ASIA)[A-Z\d]{16}\b)/dg,
  /(?<![\w-])eyJ[\w-]*\.[\w-]+\.[\w-]*/dg,
];

/** The secret is the first group where there is one, and the whole match otherwise. */
const IN_CONTEXT = [
  /:\/\/[^\s/:@'"`]{0,256}:((?:[^\s/'"`$]|\$(?![({])){1,512})@/dg,
  /\bhttps?:\/\/([\w.~%-]{16,512})@/dg,
  /\b(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]+)/dg,
];
const AFTER_SCHEME =
  /\b(?:Bearer|bearer(?=[ \t]+[\w.~+/-]{0,256}\d)|Basic(?=[ \t]+(?![a-z]+\b(?!=))[A-Za-z\d+/]{6}))[ \t]+([\w.~+/=-]{4,})/dg;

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

const PROSE =
  /\b(password|passwd|passphrase|secret|token|api[ _-]?key|private[ _-]?key|credential|otp|pin)(?: (?:value|code|required))?( (?:is|was))?:? +/gi;

/** Whatever a pattern here finds has one of these, a piece of a secret's name, or a dotted end. A new pattern needs its own. */
const CUE =
  /sk-|k_(?:li|te)|gh[pousr]_|_pat_|glpat-|xox|xapp-|whsec_|dop_v1|ya29|npm_|hf_|gsk_|pypi-|xai-|AIza|A[KS]IA|eyJ|:\/\/|hooks|Basic|mysql|mariadb|login|redis-|curl|sudo -/;

/** False only if `tokensIn` and `labelledSecretsIn` find nothing, even with colours left in. It is several times quicker. */
export function mayHoldCredential(text: string): boolean {
  return text.search(PIECE_OF_A_SECRETS_NAME) >= 0 || CUE.test(text) || DOTTED_END.test(text);
}

/** Single words that a vendor's prefix or a JWT's header marks as credentials. */
export const tokensIn = (text: string): Span[] => matches(text, TOKENS);

/** Where the text around a value says that it is a credential. */
export function labelledSecretsIn(text: string): Span[] {
  const isFilledIn = ({ start, end }: Span) => !isPlaceholder(text.slice(start, end));
  const endsAtRandom = ({ end }: Span) => looksGenerated(text.slice(text.lastIndexOf('.', end - 1) + 1, end));
  return [
    ...matches(text, DOTTED_END.test(text) ? [DOTTED_TOKEN] : []).filter(endsAtRandom),
    ...matches(text, [PRIVATE_KEY]),
    ...matches(text, [...IN_CONTEXT, USER_AND_PASSWORD]).filter(isFilledIn),
    ...matches(text, [AFTER_SCHEME]).filter(({ start, end }) => !isWords(text.slice(start, end))),
    ...[...PASSWORD_OPTIONS, PIPED_PASSWORD].flatMap((pattern) =>
      valuesOf(allIn(text, pattern), (found) => valueAt(text, endOf(found))),
    ),
    ...namedValuesIn(text),
    ...secretsInUrls(text),
    ...valuesOf(allIn(text, PROSE), (found) => (isToldIn(text, found) ? valueAt(text, endOf(found)) : undefined)),
  ].flatMap((span) => withoutCode(text, span));
}

/** `Bearer` and `Basic` are English too: `Bearer tokens`, `Basic HTTP/2 support`. */
const isWords = (value: string): boolean =>
  !looksGenerated(value, 6) &&
  value.split(/[/+_-]|\.$/).every((word) => word === '' || isCommonValue(word) || /^[A-Z][A-Za-z]*$/.test(word));

/** In a sentence most words after `password is` describe it, so a plain word counts only if it ends the clause. */
function isToldIn(text: string, found: RegExpExecArray): boolean {
  const [, label = '', verb] = found;
  const { value: written, after, isQuoted } = glanceAt(text, endOf(found));
  const value = written.replace(/[.,:!?]+$/, '');
  const isPathOrCode = /^[-./~[{*#]|^"|[.[{=:].*[\w\]}]$/.test(value);
  const isToldPassword =
    verb !== undefined && !value.includes('/') && (hasOddDigits(value) || /[a-z]\.\d/i.test(value));
  if (isPathOrCode && !isToldPassword && !looksGenerated(value, 20)) return false;
  if (after.startsWith('(')) return false;
  if (looksInvented(value) || (looksGenerated(value, 16) && !value.includes(' '))) return true;
  if (/^\d{4,}$/.test(value)) return verb !== undefined || value.length >= 6 || /otp|pin|pass/i.test(label);
  const endsClause = isQuoted || value !== written || /^[ \t]*(?:[\r\n"']|$)/.test(after);
  const isPassword = /pass/i.test(label);
  const isWord = (isPassword ? /^[\p{L}_-]+$/u : /^[A-Z]?[a-z-]+$/).test(value);
  return verb !== undefined && endsClause && isWord && (!couldDescribe(value) || (isQuoted && isPassword));
}

function matches(text: string, patterns: readonly RegExp[]): Span[] {
  return patterns.flatMap((pattern) =>
    Array.from(allIn(text, pattern), ({ indices }) => {
      const [start, end] = indices?.[1] ?? indices?.[0] ?? [0, 0];
      return { start, end };
    }),
  );
}

/** A substitution is code and a variable only a name, so a value is hidden up to the first of them. */
function withoutCode(text: string, { start, end }: Span): Span[] {
  const value = text.slice(start, end);
  if (/^\$(?:[A-Z_][A-Z\d_]*|[a-z_]+)$/.test(value)) return [];
  const code = value.search(/\$[({]|`|[<>]\(/);
  const hidden = code < 0 ? value.length : code;
  return hidden > 0 ? [{ start, end: start + hidden }] : [];
}
