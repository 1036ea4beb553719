import { LOOPBACK_GATEWAY } from '#config/gateway-settings';
import { systemEntropy } from '#platform/system';
import { REQUESTS_PER_SECOND_MAX } from '#domain/limits';
import { AuthService } from './auth.service.js';
import { TokenService } from './token.service.js';

const DAY_MS = 24 * 3_600_000;
const clock = { time: 0, now: () => clock.time };
const request = (token, headers = {}) => ({ headers: { authorization: `Bearer ${token}`, ...headers } });
const refusal = (code) => expect.objectContaining({ code });
const document = { read: async () => stored, change: async (edit) => void (stored = edit(stored)) };
let stored, tokens, auth;

beforeEach(() => {
  stored = undefined;
  tokens = new TokenService('right', document, { clock, entropy: systemEntropy });
  auth = new AuthService(tokens, LOOPBACK_GATEWAY, clock);
});

it('limits the rate of each token by itself, and counts no request without one', async () => {
  const other = await tokens.add('other', 'viewer', false);
  await expect(auth.authenticate(request('wrong'))).rejects.toEqual(refusal('unauthorized'));
  for (let count = 0; count < REQUESTS_PER_SECOND_MAX; count++) await auth.authenticate(request('right'));
  await expect(auth.authenticate(request('right'))).rejects.toEqual(refusal('rate_limited'));
  expect((await auth.authenticate(request(other.token))).role).toBe('viewer');
  clock.time += 1000;
  expect((await auth.authenticate(request('right'))).role).toBe('operator');
});

it('takes requests for one connection only by its secret, and not by the name that the journal shows', async () => {
  const connectionOf = async (secret) =>
    (await auth.authenticate(request('right', { 'belay-connection': secret }))).actor.connection;
  expect(await connectionOf('mine')).toBe(await connectionOf('mine'));
  expect(await connectionOf(await connectionOf('mine'))).not.toBe(await connectionOf('mine'));
  expect(await connectionOf(undefined)).not.toBe(await connectionOf(undefined));
});

it('stores nothing that can be used to sign in', async () => {
  const { token } = await tokens.add('ann', 'operator', true);
  const { code } = await tokens.newCode(await tokens.bearerOf(token));
  const session = await tokens.openSession(token);
  for (const secret of [token, code, session.token]) expect(stored).not.toContain(secret.slice(-16));
  const words = stored.match(/[\w-]{16,}/g);
  expect(words.length).toBeGreaterThan(2);
  for (const word of words) await expect(tokens.openSession(word)).rejects.toEqual(refusal('unauthorized'));
});

it('lets the owner in, and nobody else, when the named tokens are damaged', async () => {
  const { token } = await tokens.add('ann', 'operator', false);
  stored = stored.slice(0, -5);
  await expect(auth.authenticate(request(token))).rejects.toEqual(refusal('tokens_unavailable'));
  await expect(tokens.add('bo', 'viewer', false)).rejects.toEqual(refusal('tokens_unavailable'));
  expect((await auth.authenticate(request('right'))).name).toBe('owner');
});

describe('a session', () => {
  it('never launches a command, and cannot be made to last longer', async () => {
    const session = await tokens.openSession('right');
    const bearer = await tokens.bearerOf(session.token);
    expect(bearer).toMatchObject({ name: 'owner', launches: 'configured' });
    clock.time += DAY_MS;
    expect(await tokens.openSession(session.token)).toEqual(session);
    await expect(tokens.newCode(bearer)).rejects.toEqual(refusal('request_invalid'));
    expect(await tokens.bearerOf(`${session.token}9`)).toBeUndefined();
    clock.time += 13 * DAY_MS;
    expect(await tokens.bearerOf(session.token)).toBeUndefined();
  });

  it('ends with its token, even if that name is given out again', async () => {
    const session = await tokens.openSession((await tokens.add('ann', 'viewer', false)).token);
    expect(await tokens.bearerOf(session.token)).toMatchObject({ name: 'ann', role: 'viewer' });
    await tokens.revoke('ANN');
    await tokens.add('ann', 'operator', false);
    expect(await tokens.bearerOf(session.token)).toBeUndefined();
  });

  it("ends when the owner's token is replaced, whoever it belongs to", async () => {
    const session = await tokens.openSession((await tokens.add('ann', 'viewer', false)).token);
    const restarted = (ownerToken) => new TokenService(ownerToken, document, { clock, entropy: systemEntropy });
    expect(await restarted('right').bearerOf(session.token)).toMatchObject({ name: 'ann' });
    expect(await restarted('another').bearerOf(session.token)).toBeUndefined();
  });

  it("makes way for newer ones of its own token, and for no other token's", async () => {
    const { token } = await tokens.add('ann', 'viewer', false);
    const [owners, oldest] = [await tokens.openSession('right'), await tokens.openSession(token)];
    for (let count = 0; count < 50; count++) await tokens.openSession(token);
    expect(await tokens.bearerOf(oldest.token)).toBeUndefined();
    expect(await tokens.bearerOf(owners.token)).toMatchObject({ name: 'owner' });
  });

  it('is opened by a sign-in code once, and only for ten minutes', async () => {
    const owner = await tokens.bearerOf('right');
    const [used, late] = [await tokens.newCode(owner), await tokens.newCode(owner)];
    expect(await tokens.bearerOf(used.code)).toBeUndefined();
    expect((await tokens.bearerOf((await tokens.openSession(used.code)).token)).name).toBe('owner');
    await expect(tokens.openSession(used.code)).rejects.toEqual(refusal('unauthorized'));
    clock.time += 600_000;
    await expect(tokens.openSession(late.code)).rejects.toEqual(refusal('unauthorized'));
  });
});

describe('a token that expires', () => {
  it('stops with its sessions, codes and sockets, and says when', async () => {
    const { token, expiresAt } = await tokens.add('ann', 'operator', false, 60_000);
    const session = await tokens.openSession(token);
    const { code } = await tokens.newCode(await tokens.bearerOf(token));
    expect(session.expiresAt).toBe(expiresAt);
    clock.time += 59_999;
    for (const secret of [token, session.token]) await auth.checkStillValid(request(secret));
    clock.time += 1;
    await expect(auth.authenticate(request(token))).rejects.toThrow(`expired at ${expiresAt}`);
    for (const secret of [token, session.token])
      await expect(auth.checkStillValid(request(secret))).rejects.toEqual(refusal('unauthorized'));
    for (const secret of [token, code])
      await expect(tokens.openSession(secret)).rejects.toEqual(refusal('unauthorized'));
  });

  it('gives up its name only then', async () => {
    await tokens.add('ann', 'viewer', false, 1000);
    await expect(tokens.add('Ann', 'viewer', false)).rejects.toEqual(refusal('token_name_taken'));
    clock.time += 1000;
    await tokens.add('Ann', 'operator', false);
    expect(await tokens.list()).toEqual([
      { name: 'Ann', role: 'operator', launch: false, createdAt: expect.any(String) },
    ]);
  });

  it('is stored where release 0.1.0, which would never end it, does not look', async () => {
    await tokens.add('brief', 'viewer', false, 1000);
    await tokens.add('lasting', 'viewer', false);
    expect(JSON.parse(stored)).toMatchObject({ version: 1, tokens: [{ name: 'lasting' }] });
  });
});

describe("a person's session", () => {
  const ANN = { name: 'ann@x.test', account: { issuer: 'https://id.test', subject: '1' }, groups: ['ops'] };
  const withRole = (role) => new TokenService('right', document, { clock, entropy: systemEntropy, roleOf: () => role });

  it("has the role that today's config gives, and none without a provider", async () => {
    const { token } = await tokens.openSessionFor(ANN, DAY_MS);
    expect(await withRole('operator').bearerOf(token)).toMatchObject({ account: ANN.account, launches: 'configured' });
    expect(await withRole('viewer').bearerOf(token)).toMatchObject({ role: 'viewer', launches: 'nothing' });
    expect(await tokens.bearerOf(token)).toBeUndefined();
  });

  it('ends on time, or when its name is revoked', async () => {
    const service = withRole('operator');
    const [brief, long] = [await service.openSessionFor(ANN, 1000), await service.openSessionFor(ANN, DAY_MS)];
    clock.time += 1000;
    expect(await service.bearerOf(brief.token)).toBeUndefined();
    await expect(service.newCode(await service.bearerOf(long.token))).rejects.toEqual(refusal('request_invalid'));
    await service.revoke('Ann@x.test');
    expect(await service.bearerOf(long.token)).toBeUndefined();
  });
});

describe('behind a configured name', () => {
  const config = { ...LOOPBACK_GATEWAY, url: 'https://belay.example', otherUrls: ['http://localhost:9000'] };
  const check = (host, origin) => () =>
    new AuthService(tokens, config, clock).checkOrigin({
      headers: { host, origin },
      socket: { localAddress: '::ffff:10.1.2.3', localPort: 7420 },
    });

  it.each([
    ['belay.example', 'https://belay.example'],
    ['Belay.Example', undefined],
    ['127.0.0.1:7420', 'https://belay.example'],
    ['localhost:9000', 'http://localhost:9000'],
    ['10.1.2.3:7420', 'http://10.1.2.3:7420'],
  ])('takes Host %s with Origin %s', (host, origin) => expect(check(host, origin)).not.toThrow());

  it.each([
    ['belay.example', 'http://belay.example'],
    ['belay.example', 'https://belay.example:8443'],
    ['belay.example', 'null'],
    ['other.example:7420', 'https://belay.example'],
    ['localhost:7420', 'http://localhost:7421'],
    [undefined, undefined],
  ])('refuses Host %s with Origin %s', (host, origin) => expect(check(host, origin)).toThrow(refusal('forbidden')));
});
