import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import { natsPermissions } from '../../apps/server/src/nats/nats-users.js';
import { Installation, until } from '../support/belay.js';
import { Collector } from '../support/collector.js';
import { startJetStream } from '../support/jetstream.js';
import { Receiver } from '../support/receiver.js';

const ASK = 'read -r -p "Go on? [y/N] " answer';
const ACTIVE = 'now publishes';
const STANDBY = 'now only answers';

let user, receiver, collector, jetStream, dashboard, config;
const projectors = [];
const published = [];

function start(service, natsUser, ...flags) {
  const url = jetStream.url.replace('//', `//${natsUser}:password@`);
  const started = user.spawn([service, '--json', ...config, ...flags], {
    env: { BELAY_NATS: url, BELAY_JOURNAL: url },
  });
  return until(`the ${service}`, () => {
    if (started.child.exitCode !== null) throw new Error(started.stderr);
    return started.stdout.includes('\n') && Object.assign(started, JSON.parse(started.stdout));
  });
}

/** Each has a data folder of its own, as on another machine. */
async function startProjector() {
  const data = join(user.root, `projector-${projectors.length}`);
  const projector = Object.assign(await start('projector', 'projector', '--data', data), { data });
  projectors.push(projector);
  return projector;
}

const says = (projector, words) => until(`a projector that ${words}`, () => projector.stderr.includes(words));

/** By the notice, since a query may go to a projector that is paused. */
const toldOf = async (runId) =>
  (await until(`a notice of ${runId}`, () => receiver.requests.find(({ json }) => json.run_id === runId))).json;

beforeAll(async () => {
  user = new Installation();
  receiver = await new Receiver().listen();
  collector = await new Collector().listen();
  const users = [
    { user: 'others', password: 'password' },
    { user: 'projector', password: 'password', permissions: natsPermissions('belay', { stream: 'BELAY' }).projector },
  ];
  jetStream = await startJetStream({ syncAlways: true, config: `authorization: ${JSON.stringify({ users })}` });
  config = user.config({
    gateway: { url: 'https://belay.test' },
    telemetry: collector.telemetry(),
    notifications: { webhooks: [{ url: receiver.url('/') }] },
  });
  dashboard = await connect({ servers: new URL(jetStream.url).host, user: 'others', pass: 'password' });
  dashboard.subscribe('belay.notices.>', { callback: (_, message) => void published.push(message.json().promptId) });
  const [gateway] = await Promise.all([
    start('gateway', 'others', '--port', '0'),
    start('runner', 'others'),
    start('supervisor', 'others'),
  ]);
  user.server = gateway;
});

afterAll(async () => {
  for (const { child } of projectors) child.kill('SIGCONT');
  await dashboard?.close();
  await user.remove();
  await Promise.all([receiver.close(), collector.close(), jetStream?.stop()]);
});

it('doubles no notice or span when the active projector is killed, paused past its lease, or stopped', async () => {
  const runIds = [];
  const ask = async () => {
    const { runId } = await user.api('/api/runs', {
      cwd: user.cwd,
      env: user.env,
      command: { argv: ['bash', '-c', ASK] },
    });
    runIds.push(runId);
    return runId;
  };
  const first = await startProjector();
  const second = await startProjector();
  const notice = await toldOf(await ask());
  expect(notice.url).toBe(`https://belay.test/#/prompts/${notice.event_id}`);
  expect([first, second].map(({ stderr }) => stderr.includes(ACTIVE))).toEqual([true, false]);
  const request = { headers: { authorization: `Bearer ${user.server.token}` } };
  for (let scrapes = 0; scrapes < 10; scrapes++) {
    const text = await (await fetch(new URL('/metrics', user.server.url), request)).text();
    expect(text).toMatch(/^belay_events_detected_total\{.*\} 1$/m);
  }

  first.child.kill('SIGKILL');
  await toldOf(await ask());
  await says(second, ACTIVE);

  const third = await startProjector();
  second.child.kill('SIGSTOP');
  await toldOf(await ask());
  await says(third, ACTIVE);
  const { event_id: toldByThird } = await toldOf(await ask());
  second.child.kill('SIGCONT');
  await says(second, STANDBY);
  await user.api(`/api/runs/${runIds[0]}/end`, {});
  await user.ended(runIds[0]);

  third.child.kill();
  await third.exited;
  await toldOf(await ask());
  second.child.kill();
  await second.exited;
  await dashboard.flush();

  expect(receiver.requests.map(({ json }) => json.run_id)).toEqual(runIds);
  // The run began under the first projector, and ended under the third.
  expect(collector.spans(runIds[0]).map(({ name }) => name)).toEqual(['wait confirm', 'agent bash', 'run']);
  expect(published).toContain(toldByThird);
  expect(published).toEqual([...new Set(published)]);
  const errorsOf = ({ stderr }) => stderr.split('\n').filter((line) => line.includes('"level":"error"'));
  expect([first, third].flatMap(errorsOf)).toEqual([]);
  // A read that the pause caught in flight has timed out on waking.
  expect(errorsOf(second).filter((line) => JSON.parse(line).error !== 'timeout')).toEqual([]);
});

it('has each projector build an index of its own from JetStream, and give the same answers', async () => {
  const pair = [await startProjector(), await startProjector()];
  const waiting = await user.api('/api/prompts');
  const search = () => user.api('/api/actions?match=go+on&verdict=waiting');
  const first = await search();
  expect(first.actions.map(({ actionId }) => actionId).reverse()).toEqual(waiting.map(({ id }) => id));
  // A query goes to either.
  await until('both to answer', async () => {
    expect(await search()).toEqual(first);
    return pair.every(({ data }) => readdirSync(data).some((name) => name.startsWith('index-')));
  });
  await user.api(`/api/prompts/${waiting[0].id}/answer`, { decision: 'deny' });
  for (let asked = 0; asked < 6; asked++) expect((await search()).actions).toEqual(first.actions.slice(0, -1));
});
