import type { TokenInfo } from '#contracts/api/access';
import type { Person } from '#domain/sign-in/people';
import { Refusal } from '#domain/refusals';
import { parseJson } from '#platform/errors';

export interface StoredToken extends TokenInfo {
  readonly sha256: string;
}

/** A pass is a secret that stands in for a token or a person for a while: a one-time sign-in code, or a session. */
export interface Pass {
  readonly hmac: string;
  /** The hash of the token that it stands for, or of the person's account. */
  readonly of: string;
  readonly expiresAt: number;
  readonly person?: Person | undefined;
}

export interface StoredTokens {
  readonly tokens: readonly StoredToken[];
  readonly codes: readonly Pass[];
  readonly sessions: readonly Pass[];
}

/** Release 0.1.0 would honour a token in `tokens` for ever. It keeps `expiringTokens` as they are, and honours none. */
interface Document extends StoredTokens {
  readonly version: number;
  readonly expiringTokens?: readonly StoredToken[];
}

/** Leaves out the passes that have expired. An expired token stays, so that its bearer can be told what happened. */
export function readTokens(text: string | undefined, now: number): StoredTokens {
  if (text === undefined) return { tokens: [], codes: [], sessions: [] };
  const { version, expiringTokens = [], ...stored } = (parseJson(text.trimStart()) ?? {}) as Document;
  if (version !== 1 || ![stored.tokens, stored.codes, stored.sessions, expiringTokens].every(Array.isArray))
    throw new Refusal(
      'tokens_unavailable',
      'The named tokens are damaged, or from a newer Belay. Restore tokens.json.',
    );
  const lasts = ({ expiresAt }: Pass) => expiresAt > now;
  const tokens = [...stored.tokens, ...expiringTokens];
  return { ...stored, tokens, codes: stored.codes.filter(lasts), sessions: stored.sessions.filter(lasts) };
}

export function writeTokens(stored: StoredTokens): string {
  const document: Document = {
    version: 1,
    ...stored,
    tokens: stored.tokens.filter(({ expiresAt }) => expiresAt === undefined),
    expiringTokens: stored.tokens.filter(({ expiresAt }) => expiresAt !== undefined),
  };
  return `${JSON.stringify(document, null, 2)}\n`;
}
