import { destinationOf, hostAndPort } from '#domain/network';
import { Router } from './router.js';
import { UpstreamProxies } from './upstream.js';

const NAMES = {
  'open.test': ['11.0.0.1', '2a00::1'],
  'mixed.test': ['10.0.0.5', '11.0.0.2'],
  'inner.test': ['fd00::5', '::ffff:10.0.0.5'],
  'linked.test': ['169.254.1.1'],
  'loop.test': ['127.0.0.2'],
  'belay.test': ['10.0.0.9'],
  'proxy.test': ['10.0.0.3'],
};

/** A router dials nothing, and this one's resolver is the table above. */
function setUp({ allowed = () => true, env = {} } = {}) {
  const steps = [];
  const ask = async ({ destination, resolvedFrom }) => {
    const place = hostAndPort(destination);
    steps.push(`ask ${place}${resolvedFrom ? ` for ${resolvedFrom}` : ''}`);
    return allowed(place) ? { allowed: true } : { allowed: false, message: 'No.' };
  };
  const resolve = async (name) => {
    steps.push(`resolve ${name}`);
    return NAMES[name] ?? Promise.reject(new Error('unknown'));
  };
  const ownPorts = { known: () => [destinationOf('belay.test:8443')], includeLocal: async (port) => port === 5000 };
  const router = new Router({ connections: { ask }, upstream: new UpstreamProxies(env), ownPorts, resolve });
  const route = (to, more = {}) =>
    router.route({ destination: destinationOf(to), signal: new AbortController().signal, ...more });
  return { steps, route };
}

it('resolves a name only once it is allowed', async () => {
  const { steps, route } = setUp({ allowed: (place) => place === 'open.test:443' });
  await expect(route('secret.open.test:443')).rejects.toMatchObject({
    status: 403,
    message: 'The connection to secret.open.test:443 was not made. No.',
  });
  expect((await route('open.test:443')).addresses).toEqual(['11.0.0.1', '[2a00::1]']);
  expect(steps).toEqual(['ask secret.open.test:443', 'ask open.test:443', 'resolve open.test']);
});

it("leaves out a name's private addresses, and asks about them only if it has no other", async () => {
  const { steps, route } = setUp({ allowed: (place) => /^(?:\w+\.test|10\.0\.0\.5):/.test(place) });
  expect((await route('mixed.test:443')).addresses).toEqual(['11.0.0.2']);
  expect((await route('inner.test:443')).addresses).toEqual(['10.0.0.5']);
  expect(steps.slice(-2)).toEqual(['ask [fd00::5]:443 for inner.test', 'ask 10.0.0.5:443 for inner.test']);
  await expect(route('linked.test:80')).rejects.toThrow('linked.test, which is at 169.254.1.1:80, was not made');
  await expect(route('loop.test:80', { standing: 'open' })).rejects.toThrow('which is at 127.0.0.2:80');
  await expect(route('nowhere.test:80')).rejects.toMatchObject({ status: 502 });
});

it("asks nothing about a provider that the user chose, even on the user's own network", async () => {
  const { steps, route } = setUp({ allowed: () => false });
  expect((await route('proxy.test:443', { standing: 'chosen' })).addresses).toEqual(['10.0.0.3']);
  expect(steps).toEqual(['resolve proxy.test']);
});

it.each([
  ...['127.0.0.1:5000', 'localhost:5000', '[::1]:5000', '0.0.0.0:5000', 'loop.test:5000'],
  ...['belay.test:8443', '10.0.0.9:8443', '127.0.0.1:7420', 'inner.test:7420'],
])("refuses Belay's own %s, whatever is allowed or chosen", async (to) => {
  for (const env of [{}, { https_proxy: 'proxy.test:3128' }])
    await expect(setUp({ env }).route(to)).rejects.toThrow("is Belay's own");
  await expect(setUp().route(to, { standing: 'chosen' })).rejects.toThrow("is Belay's own");
});

describe('with an upstream proxy', () => {
  const env = { HTTPS_PROXY: 'http://proxy.test:3128' };

  it('leaves a name that does not resolve here to the proxy, and still asks about one that is private', async () => {
    const { route } = setUp({ env, allowed: (place) => place.includes('.test') });
    expect(await route('nowhere.test:443')).toMatchObject({ firstHop: { port: 3128 }, addresses: ['10.0.0.3'] });
    await expect(route('inner.test:443')).rejects.toThrow('which is at');
  });

  it("does not take Belay's own port for one", async () => {
    await expect(setUp({ env: { https_proxy: '127.0.0.1:5000' } }).route('open.test:443')).rejects.toThrow(
      "Belay's own",
    );
  });

  it('goes round it for loopback and for what no_proxy lists', () => {
    const no_proxy = 'a.test, .b.test,*.c.test,d.test:8080,10.0.0.0/8,fd00::/8,11.0.0.1';
    const proxies = new UpstreamProxies({ ...env, no_proxy });
    const direct = ['a.test:1', 'x.a.test:1', 'b.test:1', 'x.c.test:1', 'd.test:8080', '10.1.1.1:1', '[fd00::1]:1'];
    const others = ['xa.test:1', 'd.test:443', '11.0.0.2:1'];
    const isDirect = (to) => !proxies.proxyFor(destinationOf(to), false);
    expect([...direct, ...others].filter(isDirect)).toEqual(direct);
    expect(['localhost:1', '127.0.0.9:1', '11.0.0.1:1'].every(isDirect)).toBe(true);
    expect(new UpstreamProxies({ ...env, NO_PROXY: '*' }).proxyFor(destinationOf('a.test:1'), true)).toBeUndefined();
  });

  it('refuses a kind that it cannot use, and does not repeat its password', () => {
    const all_proxy = 'socks5://me:hunter2@proxy.test:1080';
    expect(() => new UpstreamProxies({ all_proxy })).toThrow(/^all_proxy must be an http(?!.*hunter2)/);
    expect(new UpstreamProxies({ ...env, all_proxy }).host).toBe('proxy.test:3128');
  });
});
