import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { Installation, until } from '../support/belay.js';
import { Cluster } from '../support/cluster.js';
import { freePorts } from '../support/jetstream.js';

const ASK = 'read -p "Overwrite it? [y/n] " answer; echo "$answer $$" >> answers';

// One installation grows through the tests, in their order.
const alone = new Installation();
let cluster: Cluster;
let [earlyRun, liveRun, namedToken, healthPort] = ['', '', '', 0];
afterAll(() => Promise.all([alone.remove(), cluster.stop()]));

const doctor = async () =>
  (await cluster.belay(['doctor', '--json'])).items.map(
    ({ status, check, message }) => `${status} ${check}: ${message}`,
  );
const verify = (runId: string) => cluster.belay(['verify', runId, '--json', '--key', join(alone.data, 'seal.pub')]);
const statusOf = async (url: string) => (await fetch(url)).status;

test('a journal in SQLite moves to JetStream, with its tokens, and its runs verify there', async () => {
  await alone.up();
  earlyRun = await alone.script(ASK);
  await alone.api(`/api/prompts/${(await alone.prompt(earlyRun)).id}/answer`, { decision: 'allow' });
  await alone.ended(earlyRun);
  namedToken = (await alone.api('/api/tokens', { name: 'ada', role: 'viewer' })).token;
  const file = join(alone.cwd, 'backup');
  expect((await alone.json('backup', file)).items).toMatchObject([{ runs: 1 }]);
  expect((await alone.json('restore', file)).error).toBe('journal_in_use');

  cluster = await Cluster.start({ runners: ['main'], flags: ['--seal-key', join(alone.data, 'seal.key')] });
  expect(await cluster.admin(['restore', file])).toMatchObject({ code: 0, stderr: '' });
  for (const folder of ['recordings', 'runner'])
    cpSync(join(alone.data, folder), join(cluster.dataOf('main'), folder), { recursive: true });
  [healthPort = 0] = await freePorts(1);
  await Promise.all([
    cluster.add('supervisor', 'supervisor', ['--health-port', `${healthPort}`]),
    cluster.add('projector'),
    cluster.add('gateway'),
    cluster.add('runner', 'main'),
  ]);
  expect((await verify(earlyRun)).items).toMatchObject([{ ok: true, keyTrusted: true, recordings: 1 }]);
});

test('the doctor finds all well, and then a live run on a runner that has fallen silent', async () => {
  liveRun = await cluster.script(ASK);
  await cluster.prompt(liveRun);
  const findings = await doctor();
  expect(findings.filter((finding) => !finding.startsWith('ok'))).toEqual([]);
  expect(findings.join('\n')).toMatch(/runner: main on .* is ready[^]*replicas=1.*syncs[^]*NATS at .* is good until/);
  expect([
    await statusOf(`${cluster.url()}/api/ready`),
    await statusOf(`http://127.0.0.1:${healthPort}/ready`),
  ]).toEqual([200, 200]);

  cluster.member('main').pause();
  await until('the finding', async () => {
    expect((await cluster.belay(['events', liveRun])).stdout).not.toContain('RunEnded');
    return (await doctor()).some((line) => line.startsWith(`failed runs: ${liveRun}`));
  }).finally(() => cluster.member('main').resume());
});

test('one NATS node becomes three, and a waiting agent lives through it', async () => {
  const file = join(cluster.user.cwd, 'backup');
  expect((await cluster.admin(['backup', file, '--json'])).items).toMatchObject([{ runs: 2, live: 1 }]);
  expect((await cluster.admin(['restore', file, '--json'])).error).toBe('journal_in_use');
  const { id } = await cluster.prompt(liveRun);
  await Promise.all(['supervisor', 'projector', 'gateway'].map((name) => cluster.member(name).kill('SIGTERM')));
  await cluster.admin(['backup', file]);
  await cluster.startNats(3);
  expect(await cluster.admin(['restore', file])).toMatchObject({ code: 0 });
  await Promise.all(['supervisor', 'projector', 'gateway'].map((name) => cluster.member(name).start()));

  expect((await cluster.prompt(liveRun)).id).toBe(id);
  expect(await cluster.belay(['allow', id])).toMatchObject({ code: 0 });
  await cluster.belay(['events', liveRun, '--follow']);
  expect(cluster.user.file('answers')).toMatch(/^y \d+\n$/);
  const [verified, listed, findings] = await Promise.all([
    verify(liveRun),
    cluster.belay(['runs', '--json'], { BELAY_TOKEN: namedToken }),
    doctor(),
  ]);
  expect(verified.items).toMatchObject([{ ok: true, keyTrusted: true }]);
  expect(listed.items.map(({ runId }) => runId)).toEqual([liveRun, earlyRun]);
  expect(findings).toContainEqual(expect.stringMatching(/^ok journal: .*replicas=3/));
  expect(await cluster.admin(['prune', '--older-than', '1ms'])).toMatchObject({ stderr: 'belay: Removed 2 runs.\n' });
});

test('without a majority of nodes, the services live but are not ready', async () => {
  await Promise.all(cluster.nodes.slice(1).map((node) => node.kill()));
  const health = `http://127.0.0.1:${healthPort}`;
  await until('the supervisor to notice', async () =>
    /cannot read the journal/.test(await (await fetch(`${health}/ready`)).text()),
  );
  await until('the gateway to notice', async () => (await statusOf(`${cluster.url()}/api/ready`)) === 503);
  expect([await statusOf(`${health}/health`), await statusOf(`${cluster.url()}/api/health`)]).toEqual([200, 200]);
});
