import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { useInstallation } from '../../support/belay.js';
import { Cluster } from '../../support/cluster.js';
import { ask, eventsOf, launch, watch } from '../../support/gateway.js';
import { OidcProvider } from '../../support/oidc-provider.js';

const ASK = 'read -r -p "Go? [y/N] "';
const start = (server) => ask(server, null, 'POST', '/api/sign-in/start');
const finish = (server, ticket, query) => ask(server, null, 'POST', '/api/sign-in/finish', { body: { ticket, query } });
const failure = (words) => ({
  status: 403,
  json: { error: { code: 'sign_in_failed', message: expect.stringContaining(words) } },
});

describe('with one gateway', () => {
  const user = useInstallation({ shared: true });
  let provider, server, whileDown;

  beforeAll(async () => {
    provider = await new OidcProvider().listen();
    const { client_secret, ...settings } = provider.settings;
    writeFileSync(join(user.root, 'secret'), `\ufeff${client_secret}\r\n`);
    server = await user.up(user.config({ gateway: { oidc: { ...settings, client_secret_file: 'secret' } } }));
    whileDown = await start(server);
    provider.admit(server.url);
  });
  afterAll(() => provider.close());

  /** `change` edits the request on its way to the provider. */
  async function begun(name, change = () => undefined) {
    const { url, ticket } = (await start(server)).json;
    const address = new URL(url);
    change(address.searchParams);
    return [ticket, await provider.visit(address.href, name)];
  }
  const signIn = async (name, change) => finish(server, ...(await begun(name, change)));

  it('starts while the provider is down, and says so', () =>
    expect(whileDown).toMatchObject(failure('cannot be reached')));

  it("gives each person their groups' role, and journals the account that answered", async () => {
    const [ann, vera] = [(await signIn('ann')).json.token, (await signIn('vera')).json.token];
    const { runId } = await launch(user, ASK);
    const { id } = await user.prompt(runId);
    const answer = (token) => ask(server, token, 'POST', `/api/prompts/${id}/answer`, { body: { decision: 'allow' } });
    expect((await answer(vera)).code).toBe('read_only_actor');
    expect((await answer(ann)).json.outcome).toBe('applied');
    expect((await eventsOf(user, runId, 'DecisionMade'))[0].data.actor).toEqual({
      name: 'ann@example.test',
      role: 'operator',
      connection: expect.any(String),
      account: { issuer: provider.issuer, subject: 'ann' },
    });
    expect((await ask(server, ann, 'GET', '/api/tokens')).code).toBe('owner_only');
  });

  it('turns away someone with no role, and someone who declines', async () => {
    expect(await signIn('eve')).toMatchObject(failure('eve@example.test is in no group'));
    expect(await signIn('')).toMatchObject(failure('access_denied'));
  });

  it('takes a reply once, and only with the ticket that asked for it', async () => {
    const [[ticket, query], [other]] = [await begun('ann'), await begun('vera')];
    for (const wrong of [other, '', `9${ticket}`])
      expect(await finish(server, wrong, query)).toMatchObject(failure('not begun in this tab'));
    expect((await finish(server, ticket, query)).status).toBe(200);
    expect(await finish(server, ticket, query)).toMatchObject(failure('invalid_grant'));
  });

  it.each([
    ['nonce', 'nonce'],
    ['code_challenge', 'invalid_grant'],
  ])('refuses a reply that was made for another %s', async (name, words) => {
    expect(await signIn('ann', (query) => query.set(name, 'a'.repeat(43)))).toMatchObject(failure(words));
  });

  it('closes the sockets of a token that expires, and of its session', async () => {
    const [{ token, expiresAt }] = (await user.json('token', 'add', 'brief', '--expires', '4s')).items;
    const session = (await ask(server, token, 'POST', '/api/session')).json;
    const clients = await Promise.all([watch(server, token), watch(server, session.token)]);
    await Promise.all(clients.map(({ closed }) => closed));
    expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(expiresAt));
    for (const { heard } of clients) expect(heard.at(-1)).toMatchObject({ type: 'refused', code: 'unauthorized' });
    expect((await user.belay(['token', 'list'])).stdout).toMatch(/brief .* expired \d+s ago/);
    expect((await user.json('token', 'add', 'never', '--expires', '0')).error).toBe('usage');
  });

  it('journals the Unix user of a local command, whatever its variables say', async () => {
    const { runId } = await launch(user, ASK);
    const { id } = await user.prompt(runId);
    await user.belay(['deny', id], { env: { ...user.env, USER: 'eve', LOGNAME: 'eve', SUDO_USER: 'eve' } });
    const { uid, username: name } = userInfo();
    expect((await eventsOf(user, runId, 'DecisionMade'))[0].data.actor).toMatchObject({
      name: 'owner',
      unixUser: { uid, name },
    });
    expect((await user.belay(['events', runId])).stdout).toContain(`by owner (Unix user ${name})`);
  });
});

it('begins at one gateway and finishes at another, and both honour the session until it is revoked', async () => {
  const provider = await new OidcProvider().listen();
  const cluster = await Cluster.start({ config: { gateway: { url: 'https://belay.test', oidc: provider.settings } } });
  try {
    provider.admit('https://belay.test');
    await Promise.all([cluster.add('gateway', 'one'), cluster.add('gateway', 'two')]);
    const [one, two] = ['one', 'two'].map((name) => ({ url: cluster.url(name) }));
    const { url, ticket } = (await start(one)).json;
    const { token } = (await finish(two, ticket, await provider.visit(url, 'ann'))).json;
    const names = () =>
      Promise.all([one, two].map(async (server) => (await ask(server, token, 'GET', '/api/me')).json.name));
    expect(await names()).toEqual(['ann@example.test', 'ann@example.test']);
    await cluster.api('/api/tokens/ann@example.test/revoke', {}, 'one');
    expect(await names()).toEqual([undefined, undefined]);
  } finally {
    provider.close();
    await cluster.stop();
  }
});
