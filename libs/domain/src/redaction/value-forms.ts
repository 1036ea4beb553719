import { isCommonWord } from './common-words.js';

/** For each letter from a to z, those that usually follow it. These 250 pairs make up 95% of technical English. */
const USUAL_FOLLOWERS =
  `bcdgiklmnprstuvy aeilorsu acehiklortu adeilorsu abcdefgilmnopqrstvwx aefiloru aeghilnorsu aeiort
  abcdefglmnoprstvxz es eis adeilostuy abeimopsu acdefgiknostuvy abcdfgiklmnoprstuvw aeiloprstu u acdegiklmnorstuvy
  acefhilopstuy acehilorstuy abcegilmnprst aei aehinors eipt nps e`.split(/\s+/);

/** Enough to judge any value by, which keeps a huge one cheap. */
const JUDGED_CHARS = 256;

const isDigit = (character: string): boolean => character <= '9';

/**
 * Whether a machine drew this at random. Two characters in a row are a surprise if they change between letter and digit,
 * rise to upper case, or are letters that rarely meet. In a name a tenth of the pairs are, and in a key two thirds.
 */
export function looksGenerated(value: string, lengthMin = 12): boolean {
  if (value.length < lengthMin) return false;
  let [pairs, surprises] = [0, 0];
  for (const run of value.slice(0, JUDGED_CHARS).match(/[A-Za-z\d]{2,}/g) ?? []) {
    const lower = run.toLowerCase();
    for (let at = 1; at < run.length; at++) {
      const [first, second] = [run.charAt(at - 1), run.charAt(at)];
      if (isDigit(first) && isDigit(second)) continue;
      pairs++;
      const isUsual = USUAL_FOLLOWERS[lower.charCodeAt(at - 1) - 97]?.includes(lower.charAt(at));
      if (!isUsual || (first >= 'a' && second < 'a')) surprises++;
    }
  }
  return surprises >= 5 && surprises >= 0.4 * pairs;
}

/** Random letters can happen to read well, but about half of them are capitals, which a long name's never are. */
export function hasRandomCase(value: string): boolean {
  if (!/^[A-Za-z]{20,}$/.test(value)) return false;
  const share = value.replace(/[a-z]/g, '').length / value.length;
  return share >= 0.35 && share <= 0.7;
}

/** Digits that belong to a technical word, as in `Uint8Array`, or that number a variable, as in `token2`. */
const NAMED_NUMBER =
  /(?:int|win|float|char|utf|base|sha|\bmd|pkcs|oauth|http|ipv|aes|rsa|\b[uifv])[-_]?(?:[1-8]|12|16|32|64|128|256|384|512)(?!\d)|x509|(?:token|key|cookie|pass|value|arg|credentials|config|data|\b[a-z])_?\d{1,2}\b|^0x[\da-f]{1,8}$|\$\d{0,3}$/gi;

/** Letters with digits or signs among them, as people make passwords up: `hunter2`, `p@ssword`. */
export function looksInvented(value: string): boolean {
  const rest = value.slice(0, JUDGED_CHARS).replace(NAMED_NUMBER, 'a');
  return (
    value.length >= 4 &&
    /^[!-~\p{Script=Latin}\p{Script=Cyrillic}]+$/u.test(rest) &&
    /\p{L}/u.test(rest) &&
    /\d|[a-z](?:[!@#%^&$]|[*+~]\w)/i.test(rest)
  );
}

/** Digits inside a word, or many of them after one, which a program's names hardly have: `w0rd`, `abc123`. */
export const hasOddDigits = (value: string): boolean =>
  /[a-z]\d+[a-z$!#@%]|[a-z]\d{3}/i.test(value.slice(0, JUDGED_CHARS).replace(NAMED_NUMBER, 'a'));

/** A word or a small number that any text may hold, so that finding it somewhere says nothing. */
export function isCommonValue(value: string): boolean {
  if (/^(?:[a-z]+|[A-Z][a-z]+|[A-Z]+)$/.test(value)) return isCommonWord(value);
  return /^(?:\d{1,3}|\d{1,2}(?:00|80|43)|12345?|(\d)\1+|v?\d{1,3}(?:\.\d{1,3}){1,3})$/.test(value);
}

/** A word that may say something about a secret, as `expired` does, and so need not be one. */
export const couldDescribe = (word: string): boolean =>
  isCommonValue(word) || /^[A-Z]?[a-z-]*(?:ed|ing|ble|ive|ent|ant|ary|ory|ect|ly|al|ic|ous)$/.test(word);

/** Settings such as `USE_TOKEN=true` are no secrets, and hiding every `true` would make commands unreadable. */
export const isSetting = (value: string): boolean =>
  /^(?:true|false|yes|no|on|off|null|nil|none|undefined|auto|[01])$/i.test(value);

/** What a manual or a template writes where the secret would go: `<token>`, `{{ key }}`, `%s`, `***`, `YOUR_KEY`. */
export const isPlaceholder = (value: string): boolean =>
  /^(?:<[a-z _-]+>|#?\{[a-z_ .{}]*\}?|\[[a-z _-]+\]|%[a-z]|%\(\w+\)s|%[A-Z_]+%|[\W_]{1,3}|[*.•x…_-]+|your[ _-][a-z _-]+)$/i.test(
    value.slice(0, JUDGED_CHARS),
  );

const GRAMMAR =
  /(?:^| )(?:an?|the|this|that|these|is|are|was|be|has|have|will|must|should|can|cannot|not|no|to|of|for|in|on|with|from|and|or|if|you|your|please|do|does)(?: |$)/i;

/** Several words that say something, where a passphrase only lists words. */
export const isSentence = (value: string): boolean =>
  value.includes(' ') && (GRAMMAR.test(value) || /^[A-Z][A-Za-z]*[:,]? |[.?:\]] ?$/.test(value));
