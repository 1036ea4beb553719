import { X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { useInstallation } from '../support/belay.js';

const user = useInstallation();
const out = (file = '') => join(user.cwd, 'out', file);
const make = (...flags) => user.json('credentials', 'out', ...flags);
const files = () =>
  Object.fromEntries(
    readdirSync(out(), { recursive: true })
      .filter((file) => statSync(out(file)).isFile())
      .map((file) => [file, readFileSync(out(file), 'utf8')]),
  );

it('adds runners and nodes without replacing a key, a certificate or a password, and keeps all but one file private', async () => {
  await make('--node', 'a.example', '--runner', 'one', '--gateway', 'belay.example,10.0.0.1');
  const before = files();
  expect((await make()).items).toEqual([]);
  await make('--node', 'b.example,c.example:4333', '--runner', 'two');
  const after = files();

  const changed = Object.keys(before).filter((file) => before[file] !== after[file]);
  expect(changed.filter((file) => !/(nats\.url|users\.conf|node\.env|installation\.json)$/.test(file))).toEqual([]);
  expect(after['runner-one/nats.url']).toBe(
    before['runner-one/nats.url'].replace('?replicas=1', ',b.example:4222,c.example:4333?replicas=3'),
  );
  expect(Object.keys(after).filter((file) => statSync(out(file)).mode & 0o077)).toEqual(['ca.pem']);
  const [ca, gateway] = ['ca.pem', 'gateway/cert.pem'].map((file) => new X509Certificate(after[file]));
  expect([gateway.verify(ca.publicKey), gateway.checkIP('10.0.0.1')]).toEqual([true, '10.0.0.1']);
  // With a client's usage too, it would be let into the cluster of NATS nodes.
  expect(gateway.keyUsage).toEqual(['1.3.6.1.5.5.7.3.1']);
});

it('renews a certificate that was removed, but makes no key in place of a lost one', async () => {
  await make('--node', 'localhost');
  rmSync(out('nats-1/cert.pem'));
  expect((await make()).items).toEqual([{ file: 'nats-1/cert.pem', change: 'created' }]);
  rmSync(out('supervisor/seal.key'));
  expect((await make()).error).toBe('credentials_damaged');
});

it.each([
  [[], /Name the NATS server/],
  [['--node', 'a,b'], /two NATS nodes/],
  [['--node', 'localhost,b,c'], /cannot reach the node at localhost/],
  [['--node', 'tls://a'], /host name or an address/],
  [['--node', 'a', '--runner', '../x'], /runner's id/],
])('refuses %j, and writes nothing', async (flags, message) => {
  const { code, stderr } = await make(...flags);
  expect([code, stderr, readdirSync(user.cwd)]).toEqual([2, expect.stringMatching(message), []]);
});
