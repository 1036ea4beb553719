import { holdsSecret, PIECE_OF_A_SECRETS_NAME, type Secrecy, wordsOf } from './secret-names.js';
import {
  couldDescribe,
  hasOddDigits,
  hasRandomCase,
  isCommonValue,
  isSentence,
  looksGenerated,
  looksInvented,
} from './value-forms.js';
import type { Glance } from './values.js';

// A secret's name is followed by something in source code, in logs and in prose too. So the name alone decides nothing:
// the less it says, and the less the syntax proves that data follows, the more the value must look like a secret.

export interface Label {
  readonly name: string;
  readonly secrecy: Secrecy;
  readonly separator: string | undefined;
  /** The separator is `=` with no space before it, as a shell needs it. */
  readonly isTight: boolean;
  /** The line up to the name. */
  readonly before: string;
  /** What lies between the separator and the value. */
  readonly gap: string;
}

/** What stands after a secret's name in a message or a declaration. */
export const STATE_OR_TYPE =
  /^(?:required|requested|needed|missing|unset|empty|prompt(?:ed)?|accepted|rejected|invalid|expired|incorrect|wrong|not|valid|set|an?|the|too|in|ok|done|failed|passed|updated|changed|unchanged|hidden|optional|authentication|field|policy|manager|reset|code|string|number|boolean|object|any|unknown|never|void|str|bytes|int|bool|char|text|buffer|function|this|self|same-origin|amd64|arm64|i386)\W*$/i;

/** What follows the first name in a call, a member, an element, an operation or a list without spaces. */
const CODE_GOES_ON =
  /^(?:[(<[]|[?!]?\.[A-Za-z_$#]|::|->|\}[,}]|[,:?][\w$.]{0,40}[:=,)}!]|[=!+-]=[^\s=]|[=!]==|=[\w$!{["'])/;

const ENDS_LINE = /^(?:["'`]|[ \t]*(?:[\r\n#]|$))/;

export function isSecretUnder(label: Label, glance: Glance): boolean {
  const { name, secrecy, separator, isTight, before, gap } = label;
  const { value, after, isQuoted } = glance;
  if (separator === undefined) return isSecretArgument(label, glance);
  if (/[\r\n]/.test(gap) && !continuesBelow(label, glance)) return false;
  // A key of the keyboard, as in HTML's `accesskey="n"`, or a manual's `KEY1=VALUE1`.
  if (/key\d?$/i.test(name) && /^(?:.$|val(?:ue)?\d?(?:[,:]|$))/i.test(value)) return false;
  // The name is the end of a longer identifier, as in `"AWS::KMS::Key"`, or the value only names a resource.
  if (separator === ':' && /(?:"[\w:]+:|\barn:\S*):$/.test(before)) return false;
  if (/^arn:[\w*-]+:/.test(value)) return false;
  // Only a variable, an option and a URL's query are written like this, so whatever follows is data.
  const isData = isTight && (/^-|^[A-Z][A-Z\d_]*$/.test(name) || /(?<![?&])[?&]$/.test(before));
  if (isData && (isQuoted || !after.startsWith('('))) return holdsSecret(name, value);
  // A name in the middle of a path of names, as in `arn:aws:secretsmanager:eu-west-1`, has no value.
  if (separator === ':' && gap === '' && /\w:$/.test(before) && !looksGenerated(value.split(':', 1)[0] ?? ''))
    return false;
  if (!isQuoted && secrecy === 'sure' && isFieldOfRecord(label, glance)) return true;
  if (!isQuoted && (isExpression(label, glance) || isTestResult(label, glance))) return false;
  // In a statement a bare word is a variable, and a string that is added to another is only a prefix.
  const isStatement = isQuoted ? /^["'] \+/.test(after) : gap !== '' && /^(?:;| [=?])/.test(after);
  if (isStatement && secrecy !== 'sure') return looksGenerated(value, 20) && !value.includes('_');
  if (secrecy === 'maybe' && /^[a-z]+=[^=]/.test(value)) return false;
  if ((looksGenerated(value) && !/\s/.test(value)) || hasRandomCase(value)) return true;
  if (secrecy === 'maybe') return isTight && !isQuoted && value.length >= 6 && name !== 'code' && looksInvented(value);
  if (STATE_OR_TYPE.test(value)) return false;
  return isQuoted ? isSecretString(label, value) : isSecretWord(label, glance);
}

/** With only a space between them, as in `--token abc` or `aws configure set aws_secret_access_key abc`. */
function isSecretArgument({ name, gap }: Label, { value, after }: Glance): boolean {
  if (!name.startsWith('--')) {
    if (!/^(?!0x|-)[\w/+=-]{12,}$/.test(value) || /^[(>]/.test(after)) return false;
    const couldBeName = /^\w+_[A-Za-z]{3,}(?:_|$)/.test(value);
    return couldBeName ? looksGenerated(value, 32) : looksInvented(value) || looksGenerated(value);
  }
  if (name.startsWith('--no-') || value.startsWith('-')) return false;
  // A help text sets an option's description apart, and writes its value in capitals.
  const isStandIn = /^[A-Z_]+$/.test(value) && namesSomething(name, value);
  const isHelp =
    gap.length > 1 || isStandIn || /^\[|^(?:option|flag)/.test(value) || isSentence(`${value.toLowerCase()} x`);
  return (!isHelp || looksGenerated(value) || looksInvented(value)) && holdsSecret(name, value);
}

/** A value on a later line stands there alone, and either looks random or is indented under a key, as in YAML. */
function continuesBelow({ name, before, gap }: Label, { value, after, isQuoted }: Glance): boolean {
  if (!/^\S*[ \t]*(?:[\r\n]|$)/.test(after) || value.endsWith(':')) return false;
  if (looksGenerated(value, 16) && /^[\w+/=.-]+$/.test(value)) return true;
  const indent = gap.length - gap.search(/[ \t]*$/);
  const isKey = /^[ \t-]*["']?$/.test(before) && !/^[A-Z][a-z]+$/.test(name);
  return isKey && indent > before.length && (isQuoted || /[a-z\d]$/i.test(value) || hasOddDigits(value));
}

/** Neither code nor a sentence is written as a log line, a printed struct or a connection string is. */
function isFieldOfRecord({ name, separator, isTight, before, gap }: Label, { value, after }: Glance): boolean {
  if (!/^[\w.!*~@#%^+-]{3,}$/.test(value) || STATE_OR_TYPE.test(value) || repeats(name, value)) return false;
  if (isTight) return /^ \w+=/.test(after) || (/^[A-Z][a-z]+$/.test(name) && /\w=[^;]*;$/.test(before));
  if (separator !== ':') return false;
  if (gap === '')
    return (
      /^ \w+:\S/.test(after) || (/[{[]\w+:\S* (?:\w+:\S* )*$/.test(before) && /^[}\]]?$/.test(after.charAt(0).trim()))
    );
  const isInList = /^[^{([]*\w: [^\s{([]+ $/.test(before) && /^,? \w+: /.test(after);
  const isSetApart = /^ (?:\([a-z]|\|(?: *$| \w+:))/.test(after) && /(?:^|[A-Za-z|] )$/.test(before);
  return (isInList || isSetApart) && !namesSomething(name, value) && !couldDescribe(value);
}

/** A password can hold any sign, so only signs between what reads as names make code. */
function isExpression({ secrecy }: Label, { value, after }: Glance): boolean {
  // Nobody negates a class, and a tag in YAML has something after it.
  if (/^![A-Z][a-z]+$/.test(value)) return !ENDS_LINE.test(after);
  const [head = ''] = /^[@$#]?[\w$]*/.exec(value) ?? [];
  const isOpening = /^(?:[[{!*/~]|[-+]{2}|-\d)/.test(value);
  if (!isOpening && !CODE_GOES_ON.test(value.slice(head.length) + after)) return false;
  if (after.startsWith('(') || value.length > 200) return !looksGenerated(head, 20) || value === head;
  const runs = value.match(/[A-Za-z\d]{10,}/g) ?? [];
  if (runs.some((run) => looksGenerated(run, 10))) return false;
  const isWhole = /^(?:[\s"'&]|;?$)/.test(after);
  if (secrecy !== 'sure' || !/^[\w.!*~@#%^+-]+$/.test(value)) return !(isWhole && hasOddDigits(value));
  // Code reads a password from a member that is named for it, or has more to say on the line.
  const isMember = /^(?:this|self)\./.test(value) || value.search(PIECE_OF_A_SECRETS_NAME) >= 0;
  const hasNumbers = hasOddDigits(value) || (!isMember && /[a-z]\.\d|[a-z]\d+[.!]/i.test(value));
  return hasNumbers ? !isWhole && !/^[,;)}\]]/.test(after) : isMember || isOpening || !ENDS_LINE.test(after);
}

/** Test runners write `PASS:` before a test's name and `pass:` before a count, where YAML has a password. */
function isTestResult({ name, separator, before }: Label, { value, after }: Glance): boolean {
  if (!/^x?pass$/i.test(name)) return false;
  const isNestedKey = /^ +$/.test(before) && /^[ \t]*(?:[\r\n#]|$)/.test(after);
  return /^\d{1,5}[:.]?$/.test(value) || (separator === ':' && name !== 'pass' && !isNestedKey && !looksLikeKey(value));
}

const looksLikeKey = (value: string): boolean =>
  !/^test/i.test(value) && !value.includes('.') && looksGenerated(value, 16);

function isSecretString({ name, secrecy }: Label, value: string): boolean {
  if (looksInvented(value) || /^\d{4,}$/.test(value)) return true;
  if (isSentence(value) || /^[~^]?\d+\.\d+\.\d+$/.test(value) || repeats(name, value)) return false;
  if (/^[A-Z]+(?:_[A-Z]+)+$/.test(value) && mentions(name, value)) return false;
  if (isShortForPassword(name, value)) return true;
  return (
    secrecy === 'sure' || ((isPlainName(name) || /token$/i.test(name)) && !/key$/i.test(name) && isRareWords(value))
  );
}

function isSecretWord(label: Label, glance: Glance): boolean {
  const { name, secrecy, separator, isTight, before } = label;
  const { value, after } = glance;
  if (repeats(name, value) || (value.includes('.') && repeats(name, value.slice(value.lastIndexOf('.') + 1))))
    return false;
  if (looksInvented(value)) return true;
  if (/^\d+\.?$/.test(value)) return value.length >= 4 && (secrecy === 'sure' || isPlainName(name));
  if (/^(?:this|self)\./.test(name) || /\b(?:const|let|var) $/.test(before)) return false;
  const isLast = ENDS_LINE.test(after);
  const isPair = isTight && (isLast || /^[ &]|^;(?:\w[\w ]*=|["'])/.test(after) || before.endsWith(';'));
  if (!isLast && !isPair) return isSecretInsideLine(label, glance);
  const isKeywordArgument = /^\s+$|[(,] ?$/.test(before);
  const isAssigned = isPair && !isKeywordArgument;
  if (isShortForPassword(name, value) && separator === ':') return true;
  if (secrecy !== 'sure')
    return isPlainName(name) ? isRareWords(value) || isAssigned : isAssigned && isRareWords(value);
  const isIdentifier = separator === ':' ? /^\w*[a-z][A-Z]\w*$/.test(value) : /^\w*(?:_|[a-z][A-Z])\w*$/.test(value);
  const isPhrase = /passw/i.test(name) && /^(?:[A-Z][a-z]+){3,}$/.test(value);
  const isVariable = isIdentifier && !isPhrase && namesSomething(name, value);
  return wordsOf(name).at(-1) === value ? isAssigned : isPair || !isVariable;
}

/** Wherever code or a sentence could go on after it, a word is a secret only if neither would use it so. */
function isSecretInsideLine({ name, secrecy, separator, isTight, before }: Label, { value, after }: Glance): boolean {
  if (!/^[,;)}\]]/.test(after))
    return secrecy === 'sure' && separator === ':' && /^ \w/.test(after) && isRareWords(value) && !couldDescribe(value);
  const isNoName = isRareWords(value) || /^[a-z]+(?:-[a-z]+)+$/i.test(value) || /^(?=.*[^ -~])\p{L}+$/u.test(value);
  if (secrecy !== 'sure') return isTight && isPlainName(name) && isNoName && !mentions(name, value);
  const couldBeCode = !isPlainName(name) || /\(|^\s+$/.test(before);
  const isVariable = couldBeCode ? namesSomething(name, value) : isCommonValue(value);
  return isNoName || (isTight && /^\w+$/.test(value) && !isVariable);
}

/** The value is its own name, as in `PASSWORD = 'password'` or `self.api_key = apiKey`. */
const repeats = (name: string, value: string): boolean =>
  /^[A-Za-z_-]+$/.test(value) && wordsOf(name.slice(name.lastIndexOf('.') + 1)).join('') === wordsOf(value).join('');

/** `pass` and `pwd` also label a result and a folder, but not with words like these. */
const isShortForPassword = (name: string, value: string): boolean =>
  /^(?:pass|pwd)$/.test(name) && /^[A-Za-z]+$/.test(value) && !namesSomething(name, value);

const mentions = (name: string, value: string): boolean => wordsOf(value).includes(wordsOf(name).at(-1) ?? '');

/** It reads as the name of a variable, or of an option's value in a help text. */
const namesSomething = (name: string, value: string): boolean =>
  mentions(name, value) || wordsOf(value).every(isCommonValue);

const isRareWords = (value: string): boolean => /^[a-z-]+$/.test(value) && !value.split('-').every(isCommonValue);

/** `token`, `deploy_token` and `X-Token` are keys of a data file, whereas `lastToken` and `a.token` are a program's. */
const isPlainName = (name: string): boolean => !/[a-z][A-Z]|\./.test(name);
