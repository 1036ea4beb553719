import { join } from 'node:path';
import { until, useInstallation } from '../../support/belay.js';
import {
  addToken,
  ask,
  attach,
  connect,
  eventsOf,
  launch,
  launchBody,
  untilEnded,
  watch,
} from '../../support/gateway.js';
import { inTerminal } from '../../support/terminal.js';

const ASK = 'read -r -p "Go? [y/N] "';

const user = useInstallation({ shared: true });
const remote = useInstallation({ shared: true });
let server, ann, bob, ignored;

const hand = (client, action, more) => client.send({ type: 'hand', action, ...more });
const remoteEnv = (token = ann) => ({ ...remote.env, BELAY_URL: server.url, BELAY_TOKEN: token });
const overUrl = (...args) => remote.belay([...args, '--json'], { env: remoteEnv() });

/** Ann holds the hand, and Bob has asked for it. */
async function requested(script) {
  const agent = await launch(user, script);
  const holder = await attach(server, ann, agent, { hold: true });
  const asker = await attach(server, bob, agent);
  hand(asker, 'request');
  await user.agent(agent.runId, ({ handRequest }) => handRequest?.connection === asker.connection);
  return { ...agent, holder, asker, leave: () => [holder, asker].forEach(({ socket }) => socket.close()) };
}

beforeAll(async () => {
  server = await user.up(['--split']);
  [ann, bob] = [await addToken(user, 'ann', 'operator'), await addToken(user, 'bob', 'operator', true)];
  // It takes half a minute to lapse, in which the other tests run.
  ignored = await requested('sleep 600');
});

it('shows who watches and who is at which terminal, until they leave', async () => {
  const agent = await launch(user, 'sleep 600');
  const watcher = await watch(server, await addToken(user, 'vera', 'viewer'));
  const terminal = await attach(server, ann, agent);
  const isThere = ({ present }) => present.some(({ connection }) => connection === terminal.connection);
  expect((await watcher.sees(isThere)).present).toEqual(
    expect.arrayContaining([
      { name: 'vera', role: 'viewer', connection: expect.any(String), terminal: null },
      { name: 'ann', role: 'operator', connection: terminal.connection, terminal: agent },
    ]),
  );
  terminal.socket.terminate();
  await watcher.sees((overview) => !isThere(overview));
  watcher.socket.close();
});

it('writes, in order, the keys that a client sent just before it closed its socket', async () => {
  const agent = await launch(user, 'head -n 1 > last-keys');
  await user.agent(agent.runId, ({ status }) => status === 'running');
  const client = await connect(server, ann);
  client.send({ type: 'attach', ...agent });
  for (const keys of 'in order\r') client.send({ type: 'keys', keys });
  client.socket.close();
  await untilEnded(user, agent.runId);
  expect(user.file('last-keys')).toBe('in order\n');
});

describe('the hand', () => {
  it('stays with a holder who declines', async () => {
    const { runId, holder, asker, leave } = await requested('sleep 600');
    hand(asker, 'grant', { to: asker.connection });
    expect(await asker.hears(({ of }) => of === 'hand')).toMatchObject({ code: 'not_holder' });
    hand(holder, 'decline');
    expect((await user.agent(runId, ({ handRequest }) => !handRequest)).holder).toBe('ann');
    expect(await eventsOf(user, runId, 'HandRequestClosed')).toMatchObject([
      { data: { reason: 'declined', actor: { name: 'ann' }, requester: { name: 'bob' } } },
    ]);
    leave();
  });

  it('goes to the connection that asked when it is granted, and only its keys arrive', async () => {
    const { runId, holder, asker, leave } = await requested('head -n 1 > granted');
    asker.send({ type: 'keys', keys: 'early ' });
    expect(await asker.hears(({ of }) => of === 'keys')).toMatchObject({ code: 'not_holder' });
    hand(holder, 'grant', { to: 'another' });
    expect(await holder.hears(({ of }) => of === 'hand')).toMatchObject({ code: 'hand_not_requested' });
    hand(holder, 'grant', { to: asker.connection });
    await user.agent(runId, ({ holder }) => holder === 'bob');
    holder.send({ type: 'keys', keys: 'late ' });
    expect(await holder.hears(({ of }) => of === 'keys')).toMatchObject({ code: 'not_holder' });
    asker.send({ type: 'keys', keys: 'granted\r' });
    await untilEnded(user, runId);
    expect(user.file('granted')).toBe('granted\n');
    leave();
  });

  it('is asked for in sight of whoever holds it with `attach --hold`', async () => {
    const agent = await launch(user, 'sleep 600', 'held');
    const terminal = inTerminal(user, ['attach', 'held', '--hold']);
    await user.agent(agent.runId, ({ holder }) => holder === 'owner');
    const asker = await attach(server, bob, agent);
    hand(asker, 'request');
    await terminal.shows('bob asks for this terminal');
    expect(terminal.bells).toBe(1);
    terminal.type('\x1d');
    expect(await terminal.exited).toBe(0);
    asker.socket.close();
  });
});

it('gives a client that stopped reading a fresh screen, and does not hold the agent up for it', async () => {
  const bytes = 24_000_000;
  const flood = `yes ${'x'.repeat(99)} | head -c ${bytes}`;
  const script = `until [ -e flood ]; do sleep 0.02; done; ${flood}; echo the-end; touch flooded; sleep 600`;
  const config = { path: '/quiet.yaml', text: 'recording: { enabled: false }' };
  const { runId } = await user.api('/api/runs', launchBody(user, script, { config }));
  const slow = await attach(server, ann, { runId, agentId: 'agent' });
  await slow.hears(({ redrawn }) => redrawn);
  slow.socket.pause();
  user.write('flood');
  // It is stuck and not gone, so it still shows signs of life.
  await until('the end of the flood', () => (slow.socket.pong(), user.file('flooded') !== undefined));
  slow.socket.resume();
  await slow.hears(({ base64 = '' }) => Buffer.from(base64, 'base64').includes('the-end'));
  expect(slow.heard.filter(({ redrawn }) => redrawn).length).toBeGreaterThan(1);
  expect(slow.output().length).toBeLessThan(bytes / 2);
  slow.socket.close();
});

describe('a past run, over --url', () => {
  let runId, deliveryId;
  const file = () => join(remote.cwd, 'run.belay');
  const readAll = () =>
    Promise.all([
      overUrl('verify', runId),
      overUrl('replay', runId, '--screen', 'agent'),
      overUrl('forensics', deliveryId),
      overUrl('export', runId, '--out', file()),
    ]);

  beforeAll(async () => {
    ({ runId } = await launch(user, `${ASK}; echo "got $REPLY"`));
    ({ deliveryId } = await user.api(`/api/prompts/${(await user.prompt(runId)).id}/answer`, { decision: 'allow' }));
    // The reader has runs, and so a key, of its own.
    await remote.belay(['run', '--', 'true']);
    await untilEnded(user, runId);
  });

  it('is verified, replayed, explained and exported', async () => {
    const [verified, replayed, explained] = await readAll();
    expect(verified.items).toMatchObject([{ ok: true, recordings: 1, keyTrusted: false }]);
    expect(replayed.stdout).toContain('got y');
    expect(explained.items).toMatchObject([{ deliveryId, verdict: 'written' }]);
    expect((await user.json('verify', file())).items).toMatchObject([{ ok: true, keyTrusted: true }]);
    expect(await user.api(`/api/runs/${runId}/verify`)).toMatchObject({ ok: true, keyTrusted: true });
  });

  it('is refused while its runner is down, and not said to be damaged', async () => {
    const exported = remote.file('run.belay');
    process.kill(server.pids.runner, 'SIGSTOP');
    const [replies, ...commands] = await Promise.all([
      Promise.all(['verify', 'replay'].map((what) => ask(server, ann, 'GET', `/api/runs/${runId}/${what}`))),
      readAll(),
    ]).finally(() => process.kill(server.pids.runner, 'SIGCONT'));
    expect(replies.map(({ code }) => code)).toEqual(Array(2).fill('runner_unavailable'));
    expect(commands.flat().map(({ error }) => error)).toEqual(Array(4).fill('runner_unavailable'));
    expect(remote.file('run.belay')).toBe(exported);
  });
});

it('says in the overview that the projector is away, and then shows no prompt that was answered meanwhile', async () => {
  const [first, second] = [await launch(user, `${ASK}; sleep 600`), await launch(user, ASK)];
  const [answered, waiting] = [await user.prompt(first.runId), await user.prompt(second.runId)];
  const watcher = await watch(server);
  await watcher.sees(({ prompts }) => prompts.length === 2);
  process.kill(server.pids.projector, 'SIGSTOP');
  try {
    expect((await user.api(`/api/prompts/${answered.id}/answer`, { decision: 'deny' })).outcome).toBe('applied');
    expect((await watcher.sees(({ unavailable }) => unavailable.includes('projector'))).prompts).toEqual([]);
  } finally {
    await user.kill('projector');
  }
  const { prompts } = await watcher.sees(({ unavailable }) => unavailable.length === 0);
  expect(prompts.map(({ id }) => id)).toEqual([waiting.id]);
  watcher.socket.close();
});

it('lets a request for the hand lapse when nobody answers it, and leaves the hand where it was', async () => {
  const { runId, holder, leave } = ignored;
  const { hand } = await user.agent(runId, ({ handRequest }) => !handRequest);
  expect(hand).toEqual({ connection: holder.connection, mode: 'hold' });
  expect(await eventsOf(user, runId, 'HandRequestClosed')).toMatchObject([{ data: { reason: 'lapsed' } }]);
  leave();
});

it('keeps a job that runs over --url going through a restart of the gateway', async () => {
  const script = 'echo before; until [ -e restarted ]; do sleep 0.02; done; echo after; exit 5';
  const job = remote.spawn(['run', '--', 'bash', '-c', script], { env: remoteEnv(bob) });
  await until('its output', () => job.stdout.includes('before'));
  await user.kill('gateway');
  remote.write('restarted');
  expect(await job.exited).toBe(5);
  expect(job.stdout.split(/\s+/)).toEqual(['before', 'after', '']);
});

it("lets no launcher put a command into another's run, whose policy may be looser", async () => {
  const { runId } = await launch(user, 'sleep 600');
  await user.agent(runId, ({ status }) => status === 'running');
  await user.loseRunner();
  await user.agent(runId, ({ status }) => status === 'lost');
  const body = { launch: launchBody(user, 'true') };
  const start = async (token) =>
    (await ask(server, token, 'POST', `/api/runs/${runId}/agents/agent/start`, { body })).code;
  expect([await start(ann), await start(bob), await start(server.token)]).toEqual([
    'launch_forbidden',
    'launch_forbidden',
    undefined,
  ]);
});
