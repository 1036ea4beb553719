const SECRET =
  /passw(?:or)?d|passphrase|passcode|secret(?!ar)|credential|apikey|privatekey|accesskey|authorization|cookie$|token(?!s|i[sz])|(?:api|auth|access|refresh)tokens/;
const SECRET_LAST_WORD = /^(?:(?!bypass|compass|askpass|surpass)[a-z]*pass|pwd|pin|otp|totp|bearer)$/;
const SOMETIMES_SECRET = /^(?:key|sig|signature|auth|code)$/;

/** Every name that the patterns above take holds one of these. */
export const PIECE_OF_A_SECRETS_NAME = /pass|secret|credential|key|auth|cookie|token|pwd|pin|otp|bearer|sig|code/gi;

/** A name that ends like this says something about a secret, and does not hold it. */
const ABOUT_A_SECRET =
  /^(?:file|path|dir|name|count|limit|length|size|type|stdin|env|sock|helper|store|ttl|timeout|usage|budget|required|enabled|policy|url|endpoint|jar|prompt)$/;
const PLAIN_KEYS =
  /^(?:public|pub|primary|foreign|sort|cache|partition|unique|idempotency|object|row|hot|short|escape|enter)$/;

function wordsOf(name: string): string[] {
  return (
    name
      .replace(/([a-z\d])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z]+/g) ?? []
  );
}

/** `maybe` is a name such as `key` or `code`, which holds a secret only if the value looks like one. */
export function secrecyOf(name: string): 'yes' | 'maybe' | 'no' {
  const words = wordsOf(name);
  const last = words.at(-1) ?? '';
  if (name === 'PWD' || ABOUT_A_SECRET.test(last)) return 'no';
  if (SECRET.test(words.join('')) || SECRET_LAST_WORD.test(last) || words.includes('token')) return 'yes';
  if (words.length === 1) return SOMETIMES_SECRET.test(last) ? 'maybe' : 'no';
  if (last === 'key') return PLAIN_KEYS.test(words.at(-2) ?? '') ? 'no' : 'yes';
  return last === 'auth' || last === 'signature' ? 'maybe' : 'no';
}

/** Settings such as `USE_TOKEN=true` are no secrets, and hiding every `true` would make commands unreadable. */
const isSetting = (value: string): boolean =>
  /^(?:true|false|yes|no|on|off|null|none|undefined|auto|[01])$/i.test(value);

export function holdsSecret(name: string, value: string): boolean {
  const secrecy = secrecyOf(name);
  return secrecy !== 'no' && !isSetting(value) && value.length >= (secrecy === 'yes' ? 1 : 6);
}
