import { Dictionary } from './dictionary.js';
import { INVISIBLE, percentDecoded, type Reading, type Readings, readingsOf, withoutInvisible } from './readings.js';
import { holdsSecret } from './secret-names.js';
import { labelledSecretsIn, mayHoldCredential, tokensIn } from './credential-patterns.js';
import { secretsInUrls } from './secret-urls.js';
import { MARK, masked, type Span } from './spans.js';
import { isCommonValue } from './value-forms.js';
import { standingAlone } from './whole-words.js';

/** A shorter value would be found in ordinary text, and hiding it there would give it away. */
const VARIABLE_LENGTH_MIN = 4;

const FRAGMENT_LENGTH = 10;
/** The upper bound keeps the dictionary small, since each character adds a fragment. */
const TOKEN_LIKE = /^(?=.*\d)(?=.*[a-z])[\w+/=.-]{16,2048}$/i;
const PATH = /^\.{0,2}\/[a-z.]+\//;
const PLAIN_WORDS = /^[a-z_/.-]+$/;

/**
 * The values in an environment that must never be shown: those of secret-named variables, and the credentials in URLs.
 * A stand-in such as `test` or `postgres` is left out, since the word means something else nearly everywhere.
 */
export function secretsIn(env: Readonly<Record<string, string | undefined>>): string[] {
  const secrets = Object.entries(env).flatMap(([name, value = '']) => {
    const password = /^[\w+.:-]{1,32}:\/\/[^\s/:@]*:([^\s/]+)@/.exec(value)?.[1];
    const line = `${name}=${value}`;
    const inUrls = secretsInUrls(line).map(({ start, end }) => line.slice(start, end));
    return [...(holdsSecret(name, value) ? [value] : []), ...(password ? [password] : []), ...inUrls];
  });
  const isDistinct = (secret: string) => secret.length >= VARIABLE_LENGTH_MIN && !isCommonValue(secret);
  return [...new Set(secrets.filter((secret) => isDistinct(secret.trim())))];
}

export interface SecretSpans {
  /** Known secrets, and tokens that their own form gives away. */
  readonly certain: Span[];
  /** Values that are taken for secrets because of what stands around them. */
  readonly guessed: Span[];
  /** Where a known secret may have begun that the text ends too early to show. */
  readonly unfinishedAt: () => number;
}

/** Hides known secrets and whatever has the shape of a credential, in time linear in the text. */
export class Redactor {
  // `#` fields, so that logging or serialising a redactor shows no secret.
  readonly #secrets: readonly string[];
  readonly #dictionary: Dictionary;
  readonly #hasBracket: boolean;

  constructor(secrets: readonly string[]) {
    this.#secrets = secrets;
    this.#hasBracket = secrets.some((secret) => secret.includes('['));
    this.#dictionary = new Dictionary([...new Set(secrets.flatMap(spellingsOf))], secrets.flatMap(fragmentsOf));
  }

  with(...secrets: readonly string[]): Redactor {
    const unknown = secrets.filter((secret) => !this.#secrets.includes(secret));
    return unknown.length > 0 ? new Redactor([...this.#secrets, ...unknown]) : this;
  }

  /** For making the same redactor on another thread. */
  knownSecrets(): readonly string[] {
    return this.#secrets;
  }

  redact(text: string): string {
    const { certain, guessed } = this.find(readingsOf(text));
    return masked(text, [...certain, ...guessed]);
  }

  /** Known secrets are also looked for in the `further` readings of the text. */
  find({ written, visible, plain, isOnlyColoured }: Readings, further: readonly Reading[] = []): SecretSpans {
    const { text } = written;
    const decoded = percentDecoded(plain);

    const unfinishedEnds: (() => number)[] = [];
    // Taking the escape out of a colour brings together only what has the bracket that follows it.
    const joined = isOnlyColoured && !this.#hasBracket ? plain : visible();
    const known = [
      ...new Set([written, joined, plain, decoded, decoded === plain ? plain : withoutInvisible(decoded), ...further]),
    ].flatMap((reading) => {
      const { spans, unfinished } = this.#dictionary.search(reading.text);
      const end = reading.text.length;
      if (unfinished > 0) unfinishedEnds.push(() => reading.source({ start: end - unfinished, end }).start);
      return standingAlone(spans, reading, text).map(reading.source);
    });
    const searched = isOnlyColoured && !mayHoldCredential(plain.text) ? [] : [...new Set([visible(), plain])];
    const found = (spansIn: (text: string) => Span[]) =>
      searched.flatMap((reading) => spansIn(reading.text).map(reading.source));
    const unfinishedAt = () => Math.min(text.length, ...unfinishedEnds.map((start) => start()));
    return {
      certain: [...outsideMarks(text, known), ...found(tokensIn)],
      guessed: found(labelledSecretsIn),
      unfinishedAt,
    };
  }
}

/** A secret as it is, and as it looks when trimmed, printed by a terminal, or put in JSON, a form or single quotes. */
function spellingsOf(secret: string): string[] {
  const visible = secret.replace(INVISIBLE, '');
  return [
    secret,
    visible,
    visible.trim(),
    secret.replace(/\r?\n/g, '\r\n'),
    JSON.stringify(secret).slice(1, -1),
    secret.trim().replaceAll(' ', '+'),
    secret.replaceAll("'", String.raw`'\''`),
  ].filter((spelling) => spelling !== '');
}

/** Pieces of a token, as printed when part of a row is redrawn. Paths and plain words are too common to hide. */
function fragmentsOf(secret: string): string[] {
  const token = secret.trim();
  if (!TOKEN_LIKE.test(token) || PATH.test(token)) return [];
  const count = token.length - FRAGMENT_LENGTH + 1;
  const fragments = Array.from({ length: count }, (_, at) => token.slice(at, at + FRAGMENT_LENGTH));
  return fragments.filter((fragment) => !PLAIN_WORDS.test(fragment));
}

/** A secret such as `ACT` is not looked for inside the mark, so redacting twice changes nothing. */
function outsideMarks(text: string, spans: Span[]): Span[] {
  return spans.filter(({ start, end }) => {
    const from = Math.max(0, end - MARK.length);
    return end - start > MARK.length || !text.slice(from, start + MARK.length).includes(MARK);
  });
}
