import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import type { BrowserSession, Identity, NewToken, TokenInfo } from '#contracts/api/access';
import type { SharedDocument } from '#contracts/cluster/shared-document';
import type { Role } from '#domain/actor';
import type { Clock, Entropy } from '#domain/clock';
import { Refusal } from '#domain/refusals';

const OWNER = 'owner';
const TOKENS_MAX = 1000;
const SECRET_CHARS = 48;
const CODE_LIFE_MS = 10 * 60_000;
const CODES_PER_TOKEN_MAX = 50;
const SESSION_LIFE_MS = 14 * 24 * 3_600_000;
const SESSION = /^session\.([\w-]{16})\.(\d+)\.[\w-]+$/;

interface Key extends Pick<TokenInfo, 'name' | 'role' | 'launch'> {
  readonly sha256: string;
}

interface Stored {
  readonly version: 1;
  readonly tokens: readonly (Key & TokenInfo)[];
  /** Sign-in codes that were not used yet, each with the hash of the token that it stands for. */
  readonly codes: readonly { readonly sha256: string; readonly of: string; readonly expiresAt: number }[];
}

export interface Bearer extends Omit<Identity, 'seesTerminals'> {
  /** The hash of the token, also when a session stands in for it. */
  readonly key: string;
  /** Of a session. */
  readonly expiresAt?: number;
}

/** The tokens that open a server. Only hashes are stored, which is enough for secrets that are long and random. */
export class Keyring {
  private readonly owner: Key;

  constructor(
    private readonly ownerToken: string,
    private readonly document: SharedDocument,
    private readonly ports: { readonly clock: Clock; readonly entropy: Entropy },
  ) {
    this.owner = { name: OWNER, role: 'operator', launch: true, sha256: digest(ownerToken) };
  }

  async bearerOf(token: string): Promise<Bearer | undefined> {
    const [, id, expiry] = SESSION.exec(token) ?? [];
    if (id === undefined) {
      const sha256 = digest(token);
      const key = await this.find((each) => isSame(each.sha256, sha256));
      return key && bearer(key, key === this.owner ? 'anything' : key.launch ? 'tightened' : 'configured');
    }
    const expiresAt = Number(expiry);
    const key = await this.find((each) => each.sha256.startsWith(id));
    const isValid = key && expiresAt > this.ports.clock.now() && isSame(token, this.sign(key.sha256, expiresAt));
    return isValid ? { ...bearer(key, 'configured'), expiresAt } : undefined;
  }

  async list(): Promise<TokenInfo[]> {
    const { tokens } = parse(await this.document.read());
    return tokens.map(({ name, role, launch, createdAt }) => ({ name, role, launch, createdAt }));
  }

  async add(name: string, role: Role, launch: boolean): Promise<NewToken> {
    if (launch && role !== 'operator') throw new Refusal('request_invalid', 'Only an operator can launch.');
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

  /** Something that may stand in a link, since it opens one session and then nothing. */
  async newCode({ key, expiresAt: until }: Bearer): Promise<{ code: string; expiresAt: number }> {
    // Or a session could renew itself for ever.
    if (until !== undefined)
      throw new Refusal('request_invalid', 'A sign-in link is made with a token, not a session.');
    const code = `code_${this.ports.entropy.token(SECRET_CHARS / 2)}`;
    const expiresAt = this.ports.clock.now() + CODE_LIFE_MS;
    const added = { sha256: digest(code), of: key, expiresAt };
    await this.change((stored) => {
      const own = [...stored.codes.filter(({ of }) => of === key), added].slice(-CODES_PER_TOKEN_MAX);
      return { ...stored, codes: [...stored.codes.filter(({ of }) => of !== key), ...own] };
    });
    return { code, expiresAt };
  }

  async openSession(tokenOrCode: string): Promise<BrowserSession> {
    const { key, expiresAt = this.ports.clock.now() + SESSION_LIFE_MS } = tokenOrCode.startsWith('code_')
      ? { key: await this.redeem(digest(tokenOrCode)) }
      : ((await this.bearerOf(tokenOrCode)) ?? {});
    if (key === undefined || !(await this.find(({ sha256 }) => sha256 === key))) throw new Refusal('unauthorized');
    return { token: this.sign(key, expiresAt), expiresAt: new Date(expiresAt).toISOString() };
  }

  private async redeem(sha256: string): Promise<string | undefined> {
    let key: string | undefined;
    await this.change((stored) => {
      key = stored.codes.find((code) => isSame(code.sha256, sha256))?.of;
      if (key === undefined)
        throw new Refusal('unauthorized', 'That link was used already, or has expired. `belay web` makes another.');
      return { ...stored, codes: stored.codes.filter((code) => code.sha256 !== sha256) };
    });
    return key;
  }

  /** Keyed by the owner's token, so that the stored hashes are not enough to forge a session. */
  private sign(key: string, expiresAt: number): string {
    const signature = createHmac('sha256', this.ownerToken).update(`${key} ${expiresAt}`).digest('base64url');
    return `session.${key.slice(0, 16)}.${expiresAt}.${signature}`;
  }

  /** The owner gets in even when the others' tokens cannot be read. */
  private async find(matches: (key: Key) => boolean): Promise<Key | undefined> {
    return matches(this.owner) ? this.owner : parse(await this.document.read()).tokens.find(matches);
  }

  private change(edit: (stored: Stored) => Stored): Promise<void> {
    return this.document.change((text) => {
      const stored = parse(text);
      const codes = stored.codes.filter(({ expiresAt }) => expiresAt > this.ports.clock.now());
      return `${JSON.stringify(edit({ ...stored, codes }), null, 2)}\n`;
    });
  }
}

function parse(text: string | undefined): Stored {
  if (text === undefined) return { version: 1, tokens: [], codes: [] };
  try {
    const stored = JSON.parse(text.trimStart()) as Omit<Stored, 'version'> & { version: unknown };
    if (stored.version === 1 && Array.isArray(stored.tokens) && Array.isArray(stored.codes)) return stored as Stored;
  } catch {
    // Reported below.
  }
  throw new Refusal('tokens_unavailable', 'The named tokens are damaged, or from a newer Belay. Restore tokens.json.');
}

function bearer({ name, role, sha256 }: Key, launches: Identity['launches']): Bearer {
  return { name, role, key: sha256, launches: role === 'operator' ? launches : 'nothing' };
}

const digest = (secret: string) => hash('sha256', secret);
const isNamed = (key: Key, name: string) => key.name.toLowerCase() === name.toLowerCase();
const isSame = (one: string, other: string) =>
  timingSafeEqual(hash('sha256', one, 'buffer'), hash('sha256', other, 'buffer'));
