import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { SHAPES, useInstallation } from '../../support/belay.js';

const remote = useInstallation({ shared: true });

function certificate(name, subjectAltName) {
  const [cert, key] = ['crt', 'key'].map((kind) => join(remote.root, `${name}.${kind}`));
  const ownAuthority = 'req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1'.split(' ');
  const names = ['-subj', `/CN=${name}`, '-addext', `subjectAltName=${subjectAltName}`];
  execFileSync('openssl', [...ownAuthority, ...names, '-out', cert, '-keyout', key], { stdio: 'pipe' });
  return { cert, key };
}

let tls, other;
beforeAll(() => ([tls, other] = [certificate('server', 'DNS:localhost'), certificate('other', 'IP:127.0.0.1')]));

describe.each(SHAPES)('a gateway with a certificate, $shape', ({ flags }) => {
  const user = useInstallation({ shared: true });
  beforeAll(() => user.up([...flags, ...user.config({ gateway: { tls } })]));

  it("is known to its own folder's commands by the pinned copy, though the certificate does not name its address", async () => {
    expect(user.server.url).toMatch(/^https:\/\/127\.0\.0\.1:/);
    const { code, stdout } = await user.belay(['run', '--', 'echo', 'encrypted']);
    expect([code, stdout.trim()]).toEqual([0, 'encrypted']);
    copyFileSync(other.cert, join(user.data, 'servers', 'gateway.pem'));
    expect((await user.json('prompts')).error).toBe('tls_failed');
  });

  it('is trusted from elsewhere only by its authority and under its name', async () => {
    const { url, token } = user.server;
    const named = url.replace('127.0.0.1', 'localhost');
    const run = (address, trusted) =>
      remote.belay(['run', '--json', '--url', address, '--', 'true'], {
        env: { ...remote.env, BELAY_TOKEN: token, ...(trusted && { NODE_EXTRA_CA_CERTS: trusted.cert }) },
      });
    const tries = await Promise.all([run(named, tls), run(named), run(url, tls)]);
    expect(tries.map(({ code, error }) => error ?? code)).toEqual([0, 'tls_failed', 'tls_failed']);
  });
});

it.each([
  ['a missing file', [], () => ({ ...tls, cert: join(remote.root, 'missing.crt') })],
  ['the key of another certificate', ['--split'], () => ({ ...tls, key: other.key })],
  ['an empty file', [], () => ({ ...tls, key: '/dev/null' })],
  ['swapped files', [], () => ({ cert: tls.key, key: tls.cert })],
])('starts nothing with %s', async (_, flags, files) => {
  const { code, items } = await remote.json(
    'up',
    '--port',
    '0',
    ...flags,
    ...remote.config({ gateway: { tls: files() } }),
  );
  expect(code).toBe(2);
  expect(items[0].error).toMatchObject({ code: 'config_invalid', message: expect.stringContaining(files().cert) });
  expect(existsSync(remote.data)).toBe(false);
});
