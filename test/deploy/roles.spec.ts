import type { NatsConnection } from '@nats-io/transport-node';
import { until } from '../support/belay.js';
import { Cluster } from '../support/cluster.js';

const USERS = ['supervisor', 'projector', 'gateway', 'admin', 'dashboard', 'runner-one', 'runner-two'];
const ASK = 'read -p "Overwrite it? [y/n] " answer; echo "$answer" > answer';

let cluster: Cluster;
beforeAll(async () => {
  cluster = await Cluster.start({ runners: ['one', 'two'], config: { agents: [{ id: 'asker', shell: ASK }] } });
  await cluster.addAll();
});
afterAll(() => cluster.stop());

/** The users to whom the server does not refuse it. A refusal comes before the answer to a later ping. */
async function whoMay(attempt: (connection: NatsConnection) => unknown): Promise<string[]> {
  const allowed = [];
  for (const user of USERS) {
    const connection = await cluster.connectAs(user);
    const statuses = connection.status();
    attempt(connection);
    await connection.flush();
    let isRefused = false;
    const reading = (async () => {
      for await (const status of statuses)
        isRefused ||= status.type === 'error' && /Permissions Violation/.test(status.error.message);
    })();
    await connection.flush();
    await connection.close();
    await reading;
    if (!isRefused) allowed.push(user);
  }
  return allowed;
}

test('a prompt is supervised end to end, and no service is refused anything that it needs', async () => {
  const runId = (await cluster.belay(['start', 'asker', '--json'])).items[0].runId;
  const { id } = await cluster.prompt(runId);
  expect((await cluster.belay(['allow', id])).code).toBe(0);
  await cluster.belay(['events', runId, '--follow']);
  expect(cluster.user.file('answer')).toBe('y\n');
  expect(await cluster.belay(['verify', runId])).toMatchObject({ code: 0 });
  expect(await cluster.belay(['token', 'add', 'ada'])).toMatchObject({ code: 0 });
  expect((await cluster.journalLeader()).log).not.toMatch(/Violation/);
});

test.each([
  ['belay.private.supervisor.any.command', ['gateway']],
  ['belay.private.supervisor.any.startRun', ['gateway']],
  ['belay.private.supervisor.any.facts', ['runner-one', 'runner-two']],
  ['belay.private.runner.two.write', ['supervisor']],
  ['belay.private.runner.two.launch', ['supervisor']],
  ['belay.private.health.supervisor', ['supervisor']],
  ['belay.events.any', ['projector']],
  ['belay.query.any', ['dashboard']],
  ['belay-journal.BELAY.any', ['supervisor', 'admin']],
  ['$JS.API.STREAM.MSG.GET.BELAY', ['supervisor', 'projector', 'admin']],
  ['$JS.API.STREAM.PURGE.BELAY', ['admin']],
  ['$JS.API.STREAM.DELETE.BELAY', []],
  ['$JS.API.STREAM.UPDATE.BELAY', []],
  ['$JS.API.CONSUMER.CREATE.BELAY', []],
  ['$KV.belay-tokens.any', ['gateway', 'admin']],
  ['$JS.API.STREAM.MSG.GET.KV_belay-tokens', ['gateway', 'admin']],
  ['$KV.belay-supervisors.any', ['supervisor']],
])('%s may be sent to only by %j', async (subject, users) => {
  expect(await whoMay((connection) => connection.publish(subject, '{}'))).toEqual(users);
});

test.each([
  ['>', []],
  ['belay.private.>', []],
  ['belay.private.runner.*.write', []],
  ['belay.private.runner.one.write', ['runner-one']],
  ['belay.inbox.runner.one.any', ['runner-one']],
  ['belay.private.supervisor.any.command', ['supervisor']],
  ['belay.inbox.gateway.any', ['gateway']],
  ['belay-journal.>', []],
  ['$KV.>', []],
  ['belay.events.>', ['dashboard']],
])('%s may be heard only by %j', async (subject, users) => {
  expect(await whoMay((connection) => connection.subscribe(subject))).toEqual(users);
});

test('a runner that is added later is let in once NATS has read its users again', async () => {
  await cluster.addCredentials('--runner', 'three');
  await expect(cluster.connectAs('runner-three')).rejects.toThrow(/Authorization/);
  cluster.member('nats-1').signal('SIGHUP');
  await until('the reload', () => cluster.member('nats-1').log.includes('Reloaded server configuration'));
  await cluster.add('runner', 'three', ['--label', 'late']);
  const runId = await cluster.script('read -p "Overwrite it? [y/n] "', ['--label', 'late']);
  expect(await cluster.prompt(runId)).toMatchObject({ runId });
});
