import { type NewToken, TOKEN_LIFE_MS_MAX, TOKEN_NAME, type TokenInfo } from '#contracts/api/access';
import type { Role } from '#domain/actor';
import { Refusal } from '#domain/refusals';
import { Failure } from '#platform/failure';
import { journalOf } from '../../client/journal.js';
import { serverPart } from '../../client/server-part.js';
import { findServers } from '../../client/servers.js';
import type { Settings } from '../../client/settings.js';
import { ago, printResult } from '../../output/print.js';
import { printList } from '../../output/table.js';

interface Tokens {
  list(): Promise<readonly TokenInfo[]>;
  add(name: string, role: Role, launch: boolean, expiresInMs: number | undefined): Promise<NewToken>;
  revoke(name: string): Promise<unknown>;
}

export async function addToken(
  settings: Settings,
  given: string,
  flags: { role?: Role; launch?: true; expires?: number },
): Promise<void> {
  const name = given.trim();
  const { expires, launch = false, role = launch ? 'operator' : 'viewer' } = flags;
  if (!TOKEN_NAME.test(name)) throw new Failure('usage', "A token's name is 1 to 64 letters, digits and _.@+-.");
  if (launch && role !== 'operator') throw new Failure('usage', 'Only an operator can have --launch.');
  if (expires !== undefined && (expires < 1 || expires > TOKEN_LIFE_MS_MAX))
    throw new Failure(
      'usage',
      '--expires must be longer than 0 and at most 3650d. Leave it out for a token that lasts.',
    );
  const added = await (await tokensOf(settings)).add(name, role, launch, expires);
  const until = added.expiresAt ? `, good until ${added.expiresAt}` : '';
  const hint = `That is the ${role} token of ${name}${until}. It is stored hashed, and cannot be shown again.`;
  printResult(settings.json, added, added.token, hint);
}

export async function listTokens(settings: Settings): Promise<void> {
  await printList(settings.json, await (await tokensOf(settings)).list(), 'There are no named tokens.', {
    NAME: ({ name }) => name,
    ROLE: ({ role, launch }) => (launch ? `${role}, may launch` : role),
    ADDED: ({ createdAt }) => ago(createdAt),
    EXPIRES: ({ expiresAt }) => expiryInWords(expiresAt),
  });
}

function expiryInWords(expiresAt: string | undefined): string {
  if (expiresAt === undefined) return 'never';
  return Date.parse(expiresAt) > Date.now() ? expiresAt : `expired ${ago(expiresAt)}`;
}

export async function revokeToken(settings: Settings, given: string): Promise<void> {
  const name = given.trim();
  await (await tokensOf(settings)).revoke(name);
  printResult(settings.json, { name }, `Revoked the token and the sessions of ${name}.`);
}

async function tokensOf(settings: Settings): Promise<Tokens> {
  const [gateway] = findServers(settings);
  if (gateway) {
    return {
      list: () => gateway.get('/api/tokens'),
      add: (name, role, launch, expiresInMs) =>
        gateway.post('/api/tokens', { body: { name, role, launch, expiresInMs } }),
      revoke: (name) => gateway.post('/api/tokens/{name}/revoke', { name }),
    };
  }
  if ((await journalOf(settings)).includes('://')) {
    throw new Refusal(
      'server_unavailable',
      "A cluster's tokens are kept in NATS. Name one of its gateways with --url.",
    );
  }
  return (await serverPart('offlineTokens')).offlineTokenService(settings.data);
}
