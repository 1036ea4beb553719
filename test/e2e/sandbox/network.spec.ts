import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../support/belay.js';
import { mockProxy, mockSite } from '../../support/mock-hosts.js';
import { OrdinaryUser } from '../../support/sandbox.js';

const KEY = 'decoy-outside-0123456789-keptfromtheagent';
const user = new OrdinaryUser();
let site, upstream, env;

beforeAll(() => user.start());
afterAll(() => user.remove());
beforeEach(async () => {
  site = await mockSite();
  upstream = await mockProxy({ 'site.test:80': site.port, 'other.test:80': site.port });
  env = { http_proxy: upstream.url.replace('//', '//me:proxy-password@') };
});
afterEach(() => [site, upstream].forEach((each) => each.close()));

const allowing = (...hosts) => ({ policies: { rules: [{ name: 'hosts', match: { hosts }, action: 'allow' }] } });
/** Loopback is the sandbox's own, unless the proxy is asked for it. */
const viaProxy = (url) => `curl -s --noproxy '' ${url}`;
const printed = (cwd) => readFileSync(join(cwd, 'printed.log'), 'utf8').trim();

it('has no way out but the proxy, where a script that is not confined has', async () => {
  const script = `curl -s --noproxy '*' ${site.url} || echo cut off`;
  expect((await user.run(user.project(), script, { sandbox: false })).printed).toBe('reached');
  expect((await user.run(user.project(), script, { config: allowing('127.0.0.1') })).printed).toBe('cut off');
  expect(site.requests).toHaveLength(1);
});

it('asks a person once for many connections, connects only then, and tells the program of a denial', async () => {
  const cwd = user.project();
  const script = `exec >printed.log; for way in -s -sp -sp; do curl $way site.test & done; wait; curl -s site.test
    echo; curl -s other.test; curl -s other.test; env | grep -c proxy-password`;
  const { runId } = await user.launch(cwd, script, { env });
  const first = await user.prompt(runId);
  expect(first).toMatchObject({ kind: 'network', subject: 'site.test:80', held: true });
  expect((await user.belay(['prompts'])).stdout).toMatch(/network .*\n.* site.test:80\n.*holds for every connection/);
  expect(upstream.asked).toEqual([]);
  await user.json('allow', first.id);
  const second = await user.prompt(runId, ({ subject }) => subject === 'other.test:80');
  await user.json('deny', second.id, '--reason', 'Use the mirror.');
  await user.exited(runId);

  const denial = expect.stringMatching(/^Belay: The connection to other.test:80 was not made.* Use the mirror.$/);
  expect(printed(cwd).split('\n')).toEqual(['reached'.repeat(4), denial, denial, '0']);
  expect(upstream.asked.map(({ login }) => login)).toEqual(Array(4).fill(`Basic ${btoa('me:proxy-password')}`));
  expect((await user.json('actions', runId, '--kind', 'network')).items).toMatchObject([
    { subject: 'site.test:80', verdict: 'allowed', by: 'owner' },
    { subject: 'other.test:80', verdict: 'denied', by: 'owner' },
  ]);
});

it('connects by a remembered rule in the next run, and asks again there once that is forgotten', async () => {
  const cwd = user.project();
  const first = await user.launch(cwd, 'curl -s site.test', { env });
  const body = { decision: 'allow', remember: 'project' };
  const { remembered } = await user.api(`/api/prompts/${(await user.prompt(first.runId)).id}/answer`, body);
  expect(remembered).toMatchObject([{ match: { kinds: ['network'], hosts: ['site.test:80'], sandboxed: true } }]);
  const { runId } = await user.launch(cwd, 'while curl -sf site.test; do touch reached; sleep 0.1; done', { env });
  await user.appears(join(cwd, 'reached'));
  await user.api(`/api/policy/remembered/${remembered[0].id}/forget`, {});
  await user.json('deny', (await user.prompt(runId)).id);
  await user.exited(runId);
});

it('judges a host again once the policy is replaced', async () => {
  const cwd = user.project();
  const script = 'until curl -sf site.test; do sleep 0.1; done >printed.log';
  const config = { policies: { default_action: 'deny' } };
  const { runId } = await user.launch(cwd, script, { env, config });
  await until('a denial', async () => (await user.events(runId, 'DeliverySettled')).length > 0);
  await user.json('policy', 'reload', runId, ...user.config(allowing('site.test')));
  await user.exited(runId);
  expect(printed(cwd)).toBe('reached');
});

it("reaches this machine only by a rule that names it, and Belay's own port by none", async () => {
  const script = [`http://localhost:${site.port}`, `${user.server.url}/api/health`].map(viaProxy).join('; ');
  const own = expect.stringContaining("is Belay's own");
  const byWildcard = await user.run(user.project(), script, { config: allowing('*') });
  expect(byWildcard.printed.split('\n')).toEqual([expect.stringContaining('a private address'), own]);
  expect(site.requests).toEqual([]);
  const byName = await user.run(user.project(), script, { config: allowing('localhost', '127.0.0.1') });
  expect(byName.printed).toMatch(/^reachedBelay: .* is Belay's own/);
});

it("opens the local ports of the owner's config and records them, but neither a repository's nor Belay's", async () => {
  const other = await mockSite();
  const cwd = user.project({ '.belay.yaml': `sandbox: { ports: [${site.port}, ${other.port}] }` });
  const script = `curl -s localhost:${site.port}; curl -s localhost:${other.port} || echo , cut off`;
  const agent = await user.run(cwd, script, { config: { sandbox: { ports: [site.port] } } }).finally(other.close);
  expect([agent.printed, agent.notices]).toEqual([
    'reached, cut off',
    [expect.stringContaining('ports[1] is ignored')],
  ]);
  const [started] = await user.events(agent.runId, 'ProcessStarted');
  expect(started.data.sandbox.network).toEqual({
    providers: [],
    openHosts: [],
    ports: [site.port],
    upstreamProxy: null,
  });

  const config = { sandbox: { ports: [Number(new URL(user.server.url).port)] } };
  await expect(user.run(user.project(), 'true', { config })).rejects.toThrow('Remove it from sandbox.ports');
});

describe("an agent's key", () => {
  const script = `curl -s -d '{}' -H "x-api-key: $ANTHROPIC_API_KEY" $ANTHROPIC_BASE_URL/v1/messages; echo " $ANTHROPIC_API_KEY"`;
  const options = () => ({ adapter: 'claude', env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: site.url } });

  it('is added outside the sandbox', async () => {
    expect((await user.run(user.project(), script, options())).printed).toMatch(/^reached belay-placeholder/);
    expect(site.requests.map(({ headers }) => headers['x-api-key'])).toEqual([KEY]);
    const unconfined = await user.run(user.project(), 'printenv ANTHROPIC_API_KEY', { ...options(), sandbox: false });
    expect(unconfined.printed).toBe(KEY);
  });

  it("is not sent from the owner's files to an address that another token chose", async () => {
    const { token } = (await user.json('token', 'add', 'visitor', '--role', 'operator', '--launch')).items[0];
    const cwd = user.project();
    const CLAUDE_CONFIG_DIR = user.project({ 'settings.json': JSON.stringify({ env: { ANTHROPIC_API_KEY: KEY } }) });
    const asking = `curl -s -d '{}' -H 'x-api-key: belay-placeholder-any' $ANTHROPIC_BASE_URL/v1/messages`;
    const launch = { adapter: 'claude', env: { CLAUDE_CONFIG_DIR, ANTHROPIC_BASE_URL: site.url } };
    await user.run(cwd, asking, launch);
    const { runId } = await user.launch(cwd, asking, { ...launch, token });
    await user.json('allow', (await user.prompt(runId)).id);
    await user.exited(runId);
    expect(site.requests.map(({ headers }) => headers['x-api-key'])).toEqual([KEY, 'belay-placeholder-any']);
  });

  it("opens no host, and chooses no proxy, for a token that is not the owner's", async () => {
    const { token } = (await user.json('token', 'add', 'guest', '--role', 'operator', '--launch')).items[0];
    const cwd = user.project();
    const guest = { ...options(), token, env: { ...options().env, ...env } };
    const { runId } = await user.launch(cwd, `exec >printed.log; ${script}`, guest);
    const prompt = await user.prompt(runId);
    expect([prompt.subject, prompt.evaluation.reason]).toEqual([`127.0.0.1:${site.port}`, 'private_address']);
    await user.json('deny', prompt.id);
    await user.exited(runId);
    const [started] = await user.events(runId, 'ProcessStarted');
    expect([site.requests, started.data.sandbox.network]).toMatchObject([[], { providers: [], upstreamProxy: null }]);
  });
});
