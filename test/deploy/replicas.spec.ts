import { once } from 'node:events';
import { WebSocket } from 'ws';
import { until } from '../support/belay.js';
import { Cluster } from '../support/cluster.js';

let cluster;
beforeAll(async () => {
  const agents = [
    { id: 'trainer', labels: ['gpu'], shell: 'printf "Train? [y/N] "; read answer; echo "$answer $HOME" > trained' },
  ];
  cluster = await Cluster.start({ runners: ['plain', 'big'], config: { agents } });
  await Promise.all([
    cluster.add('supervisor'),
    cluster.add('projector'),
    cluster.add('gateway', 'east'),
    cluster.add('gateway', 'west'),
    cluster.add('runner', 'plain', ['--capacity', '2']),
    cluster.add('runner', 'big', ['--label', 'gpu,linux', '--capacity', '1']),
  ]);
});
afterAll(() => cluster.stop());

const launch = (labels) =>
  cluster.api('/api/runs', { command: { argv: ['cat'], labels }, cwd: cluster.user.cwd, env: cluster.user.env });
const end = (runs) => Promise.all(runs.map(({ runId }) => cluster.api(`/api/runs/${runId}/end`, {})));
const allIdle = () =>
  until(
    'two idle runners',
    async () => (await cluster.api('/api/runners')).filter(({ agents }) => agents === 0).length === 2,
  );

it('fills each runner to its capacity and no further, however many launches race', async () => {
  await allIdle();
  const replies = await Promise.all(Array.from({ length: 6 }, () => launch()));
  expect(replies.map(({ runnerId, error }) => runnerId ?? error.code).sort()).toEqual([
    'big',
    'plain',
    'plain',
    'runners_full',
    'runners_full',
    'runners_full',
  ]);
  const { items } = await cluster.belay(['runners', '--json']);
  expect(items.find(({ runnerId }) => runnerId === 'big')).toMatchObject({
    labels: ['gpu', 'linux'],
    capacity: 1,
    agents: 1,
  });
  await end(replies.filter(({ runId }) => runId));
});

it('starts an agent on the runner that has its labels, and answers it through either gateway', async () => {
  await allIdle();
  expect((await cluster.belay(['run', '--json', '--detach', '--label', 'arm', '--', 'true'])).error).toBe(
    'no_such_runner',
  );
  const { runId, runnerId } = await cluster.api('/api/configured-agents/trainer/start', {}, 'east');
  expect(runnerId).toBe('big');
  const { id } = await cluster.prompt(runId);
  const replies = await Promise.all(
    ['east', 'west'].map((gateway) => cluster.api(`/api/prompts/${id}/answer`, { decision: 'allow' }, gateway)),
  );
  expect(replies.filter(({ outcome }) => outcome === 'applied')).toHaveLength(1);
  expect(await until('its answer', () => cluster.user.file('trained'))).toBe(`y ${cluster.user.root}\n`);
});

it('shares tokens and presence among gateways, and a revocation at one closes the sockets of the other', async () => {
  const { token } = await cluster.api('/api/tokens', { name: 'ann', role: 'viewer' }, 'east');
  const watch = async (gateway, bearer) => {
    const socket = new WebSocket(`${cluster.url(gateway).replace('http', 'ws')}/api/ws`, {
      headers: { authorization: `Bearer ${bearer}` },
    });
    const watcher = { socket, names: [] };
    socket.on(
      'message',
      (data) => (watcher.names = JSON.parse(data).present?.map(({ name }) => name) ?? watcher.names),
    );
    await once(socket, 'open');
    socket.send(JSON.stringify({ type: 'watch' }));
    return watcher;
  };
  const [ann, owner] = [await watch('west', token), await watch('east', cluster.token)];
  await until('the owner to see her', () => owner.names.includes('ann'));

  await cluster.api('/api/tokens/ann/revoke', {}, 'east');
  await until('her socket to close', () => ann.socket.readyState === WebSocket.CLOSED);
  await until('the owner to be alone', () => !owner.names.includes('ann'));
  expect((await fetch(`${cluster.url('west')}/api/me`, { headers: { authorization: `Bearer ${token}` } })).status).toBe(
    401,
  );
  owner.socket.close();
});

it("shares a project's remembered rules among gateways, and keeps them to the runner that has the project", async () => {
  await allIdle();
  const { cwd, env } = cluster.user;
  const argv = ['bash', '-c', 'read -r -p "Tidy? [y/N] " answer; echo "$answer" >> tidied'];
  const start = async (labels) => (await cluster.api('/api/runs', { command: { argv, labels }, cwd, env })).runId;
  const { id } = await cluster.prompt(await start(['gpu']));
  const { remembered } = await cluster.api(
    `/api/prompts/${id}/answer`,
    { decision: 'allow', remember: 'project' },
    'east',
  );
  expect(remembered).toMatchObject([{ project: { runner: 'big', root: cwd } }]);
  expect(await cluster.api('/api/policy/remembered', undefined, 'west')).toEqual(remembered);
  await allIdle();
  await start(['gpu']);
  await until('an answer by the rule', () => cluster.user.file('tidied') === 'y\ny\n');
  await allIdle();
  const busy = await launch(['gpu']);
  const runId = await start();
  await cluster.prompt(runId);
  await end([busy, { runId }]);
  await cluster.api(`/api/policy/remembered/${remembered[0].id}/forget`, {}, 'west');
  expect(await cluster.api('/api/policy/remembered', undefined, 'east')).toEqual([]);
});
