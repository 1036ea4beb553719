import { isCommonValue, isSetting, looksGenerated, looksInvented } from './value-forms.js';

/**
 * How much a name says about its value, which its last word mostly decides.
 * - `sure`: `password`, `apiKey`, `GITHUB_TOKEN`.
 * - `often`: `token` and `pass`, which parsers and test runners use too, or a mention, as in `passwordField`.
 * - `maybe`: `key`, `code`, `tokenStart`.
 */
export type Secrecy = 'sure' | 'often' | 'maybe' | 'no';

const SECRET = /passw(?:or)?d|passphrase|passcode|secret(?!ar)|credential|apikey|privatekey|accesskey|authorization/;
const MENTIONS_TOKEN = /token(?!s|i[sz])/;
const SURE_ENDING =
  /(?:passw(?:or)?ds?|passphrase|passcode|secrets?|(?:api|private|access|secret|auth|signing|encryption|master|license|account|jwt|hmac|wifi)keys?|(?:api|auth|access|refresh|bearer|session|secret|security|private|bot|github|gitlab|npm|slack|vault)tokens?|(?:db|smtp|mail|admin|user|root|store|key|auth|ssh|sudo|become|ftp|sql|redis|wifi)(?:pass|pwd))$/;
const OFTEN_LAST_WORD =
  /^(?:(?!bypass|compass|askpass|surpass)[a-z]*pass|[a-z]*token|[a-z]*cookie|pwd|pin|otp|totp|bearer)$/;
const SOMETIMES_SECRET = /^(?:key|sig|signature|auth|code)$/;

/** Every name that the patterns above take holds one of these. */
export const PIECE_OF_A_SECRETS_NAME = /pass|secret|credential|key|auth|cookie|token|pwd|pin|otp|bearer|sig|code/gi;

/** Last words that leave a name's meaning to the word before them, as in `DB_PASSWORD_PROD`. */
const QUALIFIER = /^(?:value|data|base|b|hex|plain|raw|prod|production|staging|dev|test|old|new|confirm|confirmation)$/;
/** A name that ends like this says something about a secret, and does not hold it. */
const ABOUT_A_SECRET =
  /^(?:file|path|dir|name|count|limit|length|size|type|stdin|env|sock|helper|store|ttl|timeout|usage|budget|required|enabled|policy|url|endpoint|jar|prompt|branch|region|repo|host|port|mode|provider|backend|version|namespace|project|issuer|audience|algorithm)$/;
const PLAIN_KEYS =
  /^(?:public|pub|primary|foreign|sort|cache|partition|unique|idempotency|object|row|hot|short|escape|enter)$/;

/** Tokens that mark a place in a list or a version of something, and give no access. */
const PLAIN_TOKENS =
  /\b(?:next|next page|pagination|continuation|starting|idempotency|client request|change|lock) token$/;

export function wordsOf(name: string): string[] {
  return (
    name
      .replace(/([a-z\d])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z]+/g) ?? []
  );
}

export function secrecyOf(name: string): Secrecy {
  const words = wordsOf(name);
  while (words.length > 1 && QUALIFIER.test(words.at(-1) ?? '') && /pass|secret|token|key/i.test(name)) words.pop();
  const [last = '', joined] = [words.at(-1), words.join('')];
  if (name === 'PWD' || ABOUT_A_SECRET.test(last) || PLAIN_TOKENS.test(words.slice(-3).join(' '))) return 'no';
  if (SURE_ENDING.test(joined)) return 'sure';
  if (OFTEN_LAST_WORD.test(last) || SECRET.test(joined)) return 'often';
  if (MENTIONS_TOKEN.test(joined) || words.includes('token')) return 'maybe';
  if (words.length === 1) return SOMETIMES_SECRET.test(last) ? 'maybe' : 'no';
  if (last === 'key') return PLAIN_KEYS.test(words.at(-2) ?? '') ? 'no' : 'often';
  return last === 'auth' || last === 'signature' ? 'maybe' : 'no';
}

/** For a name and a value that are known to be data, such as a variable, an option or a tool's argument. */
export function holdsSecret(name: string, value: string): boolean {
  const secrecy = secrecyOf(name);
  if (secrecy === 'no' || value === '' || isSetting(value)) return false;
  if (secrecy !== 'maybe') return true;
  if (value.length < 6 || /\s/.test(value)) return false;
  return looksGenerated(value) || looksInvented(value) || (/^[\w+/=-]+$/.test(value) && !isCommonValue(value));
}
