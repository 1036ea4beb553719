import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import type { BrowserSession, Identity, NewToken, TokenInfo } from '#contracts/api/access';
import type { SharedDocument } from '#platform/shared-document';
import { type Account, OWNER, type Role } from '#domain/actor';
import type { Clock, Entropy } from '#domain/clock';
import type { Person } from '#domain/sign-in/people';
import { Refusal } from '#domain/refusals';
import { type Pass, readTokens, type StoredToken, type StoredTokens, writeTokens } from './stored-tokens.js';

const TOKENS_MAX = 1000;
const SECRET_CHARS = 48;

const PASSES = {
  codes: { prefix: 'code_', chars: SECRET_CHARS / 2, lifeMs: 10 * 60_000 },
  sessions: { prefix: 'session.', chars: SECRET_CHARS, lifeMs: 14 * 24 * 3_600_000 },
};
/** For each kind of pass. The oldest is dropped, so that no bearer can make the stored document grow for ever. */
const PASSES_PER_TOKEN_MAX = 50;
/** A provider may have any number of people, and in a cluster the document must fit in one NATS message. */
const SIGNED_IN_SESSIONS_MAX = 1000;

type PassKind = keyof typeof PASSES;
type TokenRecord = Omit<StoredToken, 'createdAt'>;

export interface Bearer extends Omit<Identity, 'seesTerminals'> {
  /** The hash of the token, also when a session stands in for it, or that of the account. */
  readonly key: string;
  readonly isSession: boolean;
  /** Infinity for a token that never expires. */
  readonly expiresAt: number;
  readonly account?: Account;
}

interface TokenPorts {
  readonly clock: Clock;
  readonly entropy: Entropy;
  /** The role that today's config gives someone who signed in earlier, if any. */
  readonly roleOf?: (person: Person) => Role | undefined;
}

/**
 * Issues and checks tokens, sign-in codes and sessions. Only hashes are stored, which is enough for secrets that are
 * long and random. It has no Nest decorator, since commands also use it while no server is up.
 */
export class TokenService {
  private lastCodeExpiresAt = 0;
  private readonly owner: TokenRecord;

  constructor(
    private readonly ownerToken: string,
    private readonly document: SharedDocument,
    private readonly ports: TokenPorts,
  ) {
    this.owner = { name: OWNER, role: 'operator', launch: true, sha256: digest(ownerToken) };
  }

  /** True until the last sign-in code that this process issued has expired. */
  get expectsSignIn(): boolean {
    return this.ports.clock.now() < this.lastCodeExpiresAt;
  }

  /** Throws for a token that has expired, so that its bearer learns why it stopped working. */
  async bearerOf(token: string): Promise<Bearer | undefined> {
    if (token.startsWith(PASSES.sessions.prefix)) {
      const session = this.passIn((await this.read()).sessions, token);
      const bearer = session && (await this.bearerBehind(session));
      return bearer && { ...bearer, isSession: true, expiresAt: session.expiresAt };
    }
    const key = await this.find(digest(token));
    if (key && this.hasExpired(key))
      throw new Refusal(
        'unauthorized',
        `This token expired at ${key.expiresAt ?? ''}. The owner makes a new one with \`belay token add\`.`,
      );
    return key && bearer(key, key === this.owner ? 'anything' : key.launch ? 'tightened' : 'configured');
  }

  async list(): Promise<TokenInfo[]> {
    return (await this.read()).tokens.map(infoOf);
  }

  /** An expired token gives up its name. */
  async add(name: string, role: Role, launch: boolean, expiresInMs?: number): Promise<NewToken> {
    if (launch && role !== 'operator')
      throw new Refusal('request_invalid', 'Only a token with the role operator can be allowed to launch commands.');
    const token = `belay_${this.ports.entropy.token(SECRET_CHARS)}`;
    const now = this.ports.clock.now();
    const expiry = expiresInMs !== undefined && { expiresAt: iso(now + expiresInMs) };
    const added = { name, role, launch, createdAt: iso(now), ...expiry, sha256: digest(token) };
    await this.change((stored) => {
      const kept = stored.tokens.filter((key) => !(isNamed(key, name) && this.hasExpired(key)));
      if ([this.owner, ...kept].some((key) => isNamed(key, name))) throw new Refusal('token_name_taken');
      if (kept.length >= TOKENS_MAX)
        throw new Refusal('request_invalid', `A server has at most ${TOKENS_MAX} tokens. Revoke one first.`);
      return { ...stored, tokens: [...kept, added] };
    });
    return { ...infoOf(added), token };
  }

  /** Also signs out a person of that name. */
  revoke(name: string): Promise<void> {
    return this.change((stored) => {
      const tokens = stored.tokens.filter((key) => !isNamed(key, name));
      const sessions = stored.sessions.filter(({ person }) => !person || !isNamed(person, name));
      if (tokens.length === stored.tokens.length && sessions.length === stored.sessions.length)
        throw new Refusal('token_unknown');
      return { ...stored, tokens, sessions };
    });
  }

  /** A sign-in code is safe to put in a link, since it opens one session and is then spent. */
  async newCode(from: Bearer): Promise<{ code: string; expiresAt: number }> {
    // A session that could make codes could renew itself for ever.
    if (from.isSession) throw new Refusal('request_invalid', 'A sign-in link is made with a token, not a session.');
    const { secret, expiresAt } = await this.issue('codes', { of: from.key, expiresAt: this.endOf('codes', from) });
    this.lastCodeExpiresAt = expiresAt;
    return { code: secret, expiresAt };
  }

  /** Takes a token, a sign-in code or a session. A session is returned as it is, so it cannot be made to last longer. */
  async openSession(secret: string): Promise<BrowserSession> {
    const from = secret.startsWith(PASSES.codes.prefix) ? await this.redeem(secret) : await this.bearerOf(secret);
    if (!from) throw new Refusal('unauthorized');
    if (from.isSession) return sessionOf({ secret, expiresAt: from.expiresAt });
    return sessionOf(await this.issue('sessions', { of: from.key, expiresAt: this.endOf('sessions', from) }));
  }

  /** For someone whom the provider has just vouched for. */
  async openSessionFor(person: Person, lifeMs: number): Promise<BrowserSession> {
    const of = `account:${digest(JSON.stringify([person.account.issuer, person.account.subject]))}`;
    return sessionOf(await this.issue('sessions', { of, expiresAt: this.ports.clock.now() + lifeMs, person }));
  }

  async endSession(secret: string): Promise<void> {
    if (!secret.startsWith(PASSES.sessions.prefix))
      throw new Refusal('request_invalid', 'That is a token, not a session. `belay token revoke` ends a token.');
    await this.withdraw('sessions', secret, new Refusal('unauthorized'));
  }

  private async redeem(code: string): Promise<Bearer | undefined> {
    const spent = new Refusal('unauthorized', 'That link was used already, or has expired. `belay web` makes another.');
    return this.bearerBehind({ of: await this.withdraw('codes', code, spent) });
  }

  private async bearerBehind({ of, person }: Pick<Pass, 'of' | 'person'>): Promise<Bearer | undefined> {
    if (!person) {
      const key = await this.find(of);
      return key && bearer(key, 'configured');
    }
    const role = this.ports.roleOf?.(person);
    return role && { ...bearer({ name: person.name, role, sha256: of }, 'configured'), account: person.account };
  }

  /** No pass outlives its token. */
  private endOf(kind: PassKind, from: Bearer): number {
    return Math.min(this.ports.clock.now() + PASSES[kind].lifeMs, from.expiresAt);
  }

  private async issue(kind: PassKind, pass: Omit<Pass, 'hmac'>): Promise<{ secret: string; expiresAt: number }> {
    const { prefix, chars } = PASSES[kind];
    const secret = prefix + this.ports.entropy.token(chars);
    await this.change((stored) => {
      const all = [...stored[kind], { hmac: this.hmacOf(secret), ...pass }];
      const own = keepingNewest(all, PASSES_PER_TOKEN_MAX, ({ of }) => of === pass.of);
      return { ...stored, [kind]: keepingNewest(own, SIGNED_IN_SESSIONS_MAX, ({ person }) => person !== undefined) };
    });
    return { secret, expiresAt: pass.expiresAt };
  }

  /** Resolves to the hash of the token that the pass stood for. */
  private async withdraw(kind: PassKind, secret: string, ifUnknown: Refusal): Promise<string> {
    let of = '';
    await this.change((stored) => {
      const pass = this.passIn(stored[kind], secret);
      if (!pass) throw ifUnknown;
      of = pass.of;
      return { ...stored, [kind]: stored[kind].filter((other) => other !== pass) };
    });
    return of;
  }

  private passIn(passes: readonly Pass[], secret: string): Pass | undefined {
    const hmac = this.hmacOf(secret);
    return passes.find((pass) => pass.hmac === hmac);
  }

  /** Keyed by the owner's token, so that replacing that signs every browser out. */
  private hmacOf(secret: string): string {
    return createHmac('sha256', this.ownerToken).update(secret).digest('hex');
  }

  /** A time that cannot be read counts as past. */
  private hasExpired(key: TokenRecord): boolean {
    return !(expiryOf(key) > this.ports.clock.now());
  }

  /** The owner is checked first, and so gets in even when the named tokens cannot be read. */
  private async find(sha256: string): Promise<TokenRecord | undefined> {
    const matches = (key: TokenRecord) => isSame(key.sha256, sha256);
    return matches(this.owner) ? this.owner : (await this.read()).tokens.find(matches);
  }

  private async read(): Promise<StoredTokens> {
    return readTokens(await this.document.read(), this.ports.clock.now());
  }

  private change(edit: (stored: StoredTokens) => StoredTokens): Promise<void> {
    return this.document.change((text) => writeTokens(edit(readTokens(text, this.ports.clock.now()))));
  }
}

function bearer(key: Omit<TokenRecord, 'launch'>, mayLaunch: Identity['launches']): Bearer {
  const { name, role, sha256 } = key;
  const launches = role === 'operator' ? mayLaunch : 'nothing';
  return { name, role, key: sha256, launches, isSession: false, expiresAt: expiryOf(key) };
}

function infoOf({ name, role, launch, createdAt, expiresAt }: StoredToken): TokenInfo {
  return { name, role, launch, createdAt, ...(expiresAt && { expiresAt }) };
}

/** Drops the oldest of the passes that count, until `max` of them are left. */
function keepingNewest(passes: readonly Pass[], max: number, counts: (pass: Pass) => boolean): Pass[] {
  const dropped = passes.filter(counts).slice(0, -max);
  return passes.filter((pass) => !dropped.includes(pass));
}

const iso = (at: number) => new Date(at).toISOString();
const expiryOf = ({ expiresAt }: Pick<TokenRecord, 'expiresAt'>) =>
  expiresAt === undefined ? Infinity : Date.parse(expiresAt);
const sessionOf = (pass: { secret: string; expiresAt: number }) => ({
  token: pass.secret,
  expiresAt: iso(pass.expiresAt),
});
const digest = (secret: string) => hash('sha256', secret);
const isNamed = (key: { readonly name: string }, name: string) => key.name.toLowerCase() === name.toLowerCase();
const isSame = (one: string, other: string) =>
  timingSafeEqual(hash('sha256', one, 'buffer'), hash('sha256', other, 'buffer'));
