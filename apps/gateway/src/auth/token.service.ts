import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import type { BrowserSession, Identity, NewToken, TokenInfo } from '#contracts/api/access';
import type { SharedDocument } from '#messaging/cluster/shared-document';
import type { Role } from '#domain/actor';
import type { Clock, Entropy } from '#domain/clock';
import { Refusal } from '#domain/refusals';
import { parseJson } from '#platform/errors';

const OWNER = 'owner';
const TOKENS_MAX = 1000;
const SECRET_CHARS = 48;

/** A pass is a secret that stands in for a token for a while: a one-time sign-in code, or a browser's session. */
const PASSES = {
  codes: { prefix: 'code_', chars: SECRET_CHARS / 2, lifeMs: 10 * 60_000 },
  sessions: { prefix: 'session.', chars: SECRET_CHARS, lifeMs: 14 * 24 * 3_600_000 },
};
/** For each kind of pass. The oldest is dropped, so that no bearer can make the stored document grow for ever. */
const PASSES_PER_TOKEN_MAX = 50;

interface TokenRecord extends Pick<TokenInfo, 'name' | 'role' | 'launch'> {
  readonly sha256: string;
}

interface Pass {
  readonly hmac: string;
  /** The hash of the token that it stands for. */
  readonly of: string;
  readonly expiresAt: number;
}

interface Stored extends Readonly<Record<keyof typeof PASSES, readonly Pass[]>> {
  readonly version: 1;
  readonly tokens: readonly (TokenRecord & TokenInfo)[];
}

export interface Bearer extends Omit<Identity, 'seesTerminals'> {
  /** The hash of the token, also when a session stands in for it. */
  readonly key: string;
  /** Set only for a session. */
  readonly expiresAt?: number;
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
    private readonly ports: { readonly clock: Clock; readonly entropy: Entropy },
  ) {
    this.owner = { name: OWNER, role: 'operator', launch: true, sha256: digest(ownerToken) };
  }

  /** True until the last sign-in code that this process issued has expired. */
  get expectsSignIn(): boolean {
    return this.ports.clock.now() < this.lastCodeExpiresAt;
  }

  async bearerOf(token: string): Promise<Bearer | undefined> {
    if (token.startsWith(PASSES.sessions.prefix)) {
      const session = this.passIn((await this.read()).sessions, token);
      const key = session && (await this.find(session.of));
      return key && { ...bearer(key, 'configured'), expiresAt: session.expiresAt };
    }
    const key = await this.find(digest(token));
    return key && bearer(key, key === this.owner ? 'anything' : key.launch ? 'tightened' : 'configured');
  }

  async list(): Promise<TokenInfo[]> {
    const { tokens } = await this.read();
    return tokens.map(({ name, role, launch, createdAt }) => ({ name, role, launch, createdAt }));
  }

  async add(name: string, role: Role, launch: boolean): Promise<NewToken> {
    if (launch && role !== 'operator')
      throw new Refusal('request_invalid', 'Only a token with the role operator can be allowed to launch commands.');
    const token = `belay_${this.ports.entropy.token(SECRET_CHARS)}`;
    const info = { name, role, launch, createdAt: new Date(this.ports.clock.now()).toISOString() };
    await this.change((stored) => {
      if ([this.owner, ...stored.tokens].some((key) => isNamed(key, name))) throw new Refusal('token_name_taken');
      if (stored.tokens.length >= TOKENS_MAX)
        throw new Refusal('request_invalid', `A server has at most ${TOKENS_MAX} tokens. Revoke one first.`);
      return { ...stored, tokens: [...stored.tokens, { ...info, sha256: digest(token) }] };
    });
    return { ...info, token };
  }

  revoke(name: string): Promise<void> {
    return this.change((stored) => {
      if (!stored.tokens.some((key) => isNamed(key, name))) throw new Refusal('token_unknown');
      return { ...stored, tokens: stored.tokens.filter((key) => !isNamed(key, name)) };
    });
  }

  /** A sign-in code is safe to put in a link, since it opens one session and is then spent. */
  async newCode({ key, expiresAt: until }: Bearer): Promise<{ code: string; expiresAt: number }> {
    // A session that could make codes could renew itself for ever.
    if (until !== undefined)
      throw new Refusal('request_invalid', 'A sign-in link is made with a token, not a session.');
    const { secret, expiresAt } = await this.issue('codes', key);
    this.lastCodeExpiresAt = expiresAt;
    return { code: secret, expiresAt };
  }

  /** Takes a token, a sign-in code or a session. A session is returned as it is, so it cannot be made to last longer. */
  async openSession(secret: string): Promise<BrowserSession> {
    const from = secret.startsWith(PASSES.codes.prefix) ? await this.redeem(secret) : await this.bearerOf(secret);
    if (!from) throw new Refusal('unauthorized');
    const session =
      from.expiresAt === undefined ? await this.issue('sessions', from.key) : { secret, expiresAt: from.expiresAt };
    return { token: session.secret, expiresAt: new Date(session.expiresAt).toISOString() };
  }

  async endSession(secret: string): Promise<void> {
    if (!secret.startsWith(PASSES.sessions.prefix))
      throw new Refusal('request_invalid', 'That is a token, not a session. `belay token revoke` ends a token.');
    await this.withdraw('sessions', secret, new Refusal('unauthorized'));
  }

  private async redeem(code: string): Promise<Bearer | undefined> {
    const spent = new Refusal('unauthorized', 'That link was used already, or has expired. `belay web` makes another.');
    const key = await this.find(await this.withdraw('codes', code, spent));
    return key && bearer(key, 'configured');
  }

  private async issue(kind: keyof typeof PASSES, of: string): Promise<{ secret: string; expiresAt: number }> {
    const { prefix, chars, lifeMs } = PASSES[kind];
    const secret = prefix + this.ports.entropy.token(chars);
    const added = { hmac: this.hmacOf(secret), of, expiresAt: this.ports.clock.now() + lifeMs };
    await this.change((stored) => {
      const own = [...stored[kind].filter((pass) => pass.of === of), added].slice(-PASSES_PER_TOKEN_MAX);
      return { ...stored, [kind]: [...stored[kind].filter((pass) => pass.of !== of), ...own] };
    });
    return { secret, expiresAt: added.expiresAt };
  }

  /** Resolves to the hash of the token that the pass stood for. */
  private async withdraw(kind: keyof typeof PASSES, secret: string, ifUnknown: Refusal): Promise<string> {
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

  /** The owner is checked first, and so gets in even when the named tokens cannot be read. */
  private async find(sha256: string): Promise<TokenRecord | undefined> {
    const matches = (key: TokenRecord) => isSame(key.sha256, sha256);
    return matches(this.owner) ? this.owner : (await this.read()).tokens.find(matches);
  }

  private async read(): Promise<Stored> {
    return this.unexpired(await this.document.read());
  }

  private change(edit: (stored: Stored) => Stored): Promise<void> {
    return this.document.change((text) => `${JSON.stringify(edit(this.unexpired(text)), null, 2)}\n`);
  }

  private unexpired(text: string | undefined): Stored {
    const stored = parse(text);
    const lasts = ({ expiresAt }: Pass) => expiresAt > this.ports.clock.now();
    return { ...stored, codes: stored.codes.filter(lasts), sessions: stored.sessions.filter(lasts) };
  }
}

function parse(text: string | undefined): Stored {
  if (text === undefined) return { version: 1, tokens: [], codes: [], sessions: [] };
  const stored = (parseJson(text.trimStart()) ?? {}) as Partial<Stored>;
  if (stored.version === 1 && [stored.tokens, stored.codes, stored.sessions].every(Array.isArray))
    return stored as Stored;
  throw new Refusal('tokens_unavailable', 'The named tokens are damaged, or from a newer Belay. Restore tokens.json.');
}

function bearer({ name, role, sha256 }: TokenRecord, launches: Identity['launches']): Bearer {
  return { name, role, key: sha256, launches: role === 'operator' ? launches : 'nothing' };
}

const digest = (secret: string) => hash('sha256', secret);
const isNamed = (key: TokenRecord, name: string) => key.name.toLowerCase() === name.toLowerCase();
const isSame = (one: string, other: string) =>
  timingSafeEqual(hash('sha256', one, 'buffer'), hash('sha256', other, 'buffer'));
