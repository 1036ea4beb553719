import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../support/belay.js';
import { Cluster } from '../support/cluster.js';
import { expectTruth, logOf } from './truth.js';

const AGENTS = Array.from({ length: 50 }, (_, index) => `agent${index + 1}`);
const RULES = [
  { name: 'keep', match: { questions: ['Keep *'] }, action: 'allow' },
  { name: 'drop', match: { questions: ['Drop *'] }, action: 'deny' },
];
/** It asks until the file `enough` exists, and then writes down whatever still comes. A person gets every seventh. */
const AGENT = String.raw`
for ((n = 1; ; n++)); do
  [ -e enough ] && break
  verb=Keep; ((n % 2)) || verb=Drop; (((n + $$) % 7)) || verb=Ship
  read -r -p "$verb item $n? [y/N] " answer
  printf '{"number":%d,"read":"%s\\n","at":%d}\n' $n "$answer" $((${'$'}{EPOCHREALTIME/./} / 1000)) >> $0.log
  sleep 1.$((RANDOM % 10))
done
echo '{"done":true}' >> $0.log
while read -r -n 1 stray; do echo '{"stray":true}' >> $0.log; done`;

let cluster;
let isAnswering = true;
afterAll(() => ((isAnswering = false), cluster?.stop()));

async function launch(name) {
  const { cwd, env } = cluster.user;
  const config = { path: '/policy.json', text: JSON.stringify({ policies: { rules: RULES } }) };
  const launched = await cluster.api('/api/runs', {
    command: { argv: ['bash', '-c', AGENT, name], name },
    cwd,
    env,
    config,
  });
  expect(launched).toMatchObject({ agentIds: [name] });
  return launched;
}

/** Two people race for every prompt that waits, and try again whatever they are told. */
async function answerLikePeople(receipts) {
  const busy = new Set();
  const answer = async (id, decision) => {
    const { deliveryId, outcome } = await cluster.api(`/api/prompts/${id}/answer`, { decision }).catch(() => ({}));
    if (outcome) receipts.push({ deliveryId, outcome });
  };
  for (; isAnswering; await sleep(500)) {
    const waiting = await cluster.api('/api/prompts').catch(() => []);
    for (const { id } of Array.isArray(waiting) ? waiting.filter(({ id }) => !busy.has(id)) : []) {
      busy.add(id);
      void Promise.all([answer(id, 'allow'), answer(id, 'deny')]).then(() => busy.delete(id));
    }
  }
}

/** Resolves once every agent has had an answer to a question that it asked after this call. */
async function allGoOn(after) {
  const counts = () => AGENTS.map((agent) => logOf(cluster.user, agent).length);
  const before = counts();
  await until(
    `every agent to go on after ${after}`,
    () => sleep(200).then(() => counts().every((count, at) => count >= before[at] + 2)),
    90_000,
  );
}

async function journalOf(runId) {
  const events = [];
  for (let page; !page?.complete; events.push(...page.events))
    page = await cluster.api(`/api/runs/${runId}/events?from=${events.length + 1}`);
  return events;
}

it('keeps 50 agents answered exactly once through the loss of a supervisor, of the JetStream leader, and of a lease', async () => {
  cluster = await Cluster.start({ nodes: 3, runners: ['one', 'two'] });
  const [first, second] = await Promise.all([
    cluster.add('supervisor', 'first'),
    cluster.add('supervisor', 'second'),
    cluster.add('projector'),
    cluster.add('gateway'),
    ...['one', 'two'].map((id) => cluster.add('runner', id)),
  ]);
  const published = [];
  const dashboard = await cluster.connectAs('dashboard');
  dashboard.subscribe('belay.events.>', { callback: (_, message) => void published.push(message.json()) });
  const runs = [];
  for (const agent of AGENTS) runs.push(await launch(agent));
  const receipts = [];
  const answering = answerLikePeople(receipts);
  await allGoOn('their start');

  const killedAt = Date.now();
  await first.kill();
  await allGoOn('the death of a supervisor');
  await first.start();

  const leader = await cluster.journalLeader();
  const leaderKilledAt = Date.now();
  await leader.kill();
  await allGoOn('the death of the leader');
  await leader.start();
  // Whatever runs it has won meanwhile go back, so that the one to be paused has them all.
  const leftAt = Date.now();
  await first.kill('SIGTERM');
  await allGoOn('the return of that node, and the leaving of a supervisor');
  await first.start();

  const pausedAt = Date.now();
  second.pause();
  await allGoOn('the pause of a supervisor');
  const wokenAt = Date.now();
  second.resume();
  await until('the woken supervisor to find its lease gone', () => second.log.includes('revoked'));
  await allGoOn('its waking');

  cluster.user.write('enough');
  await until('the last answers', () => AGENTS.every((agent) => logOf(cluster.user, agent).some(({ done }) => done)));
  isAnswering = false;
  await answering;
  for (const ended of await Promise.all(runs.map(({ runId }) => cluster.api(`/api/runs/${runId}/end`, {}))))
    expect(ended.error).toBeUndefined();

  const journals = [];
  for (const { runId } of runs) {
    journals.push(await journalOf(runId));
    expect(await cluster.api(`/api/runs/${runId}/verify`)).toMatchObject({ ok: true, keyTrusted: true, problems: [] });
  }
  const answers = AGENTS.map((agent, at) => expectTruth(cluster.user, agent, journals[at]));
  expect(answers.filter(({ read, written }) => read !== written)).toEqual([]);
  expect(runs.filter(({ runnerId }) => runnerId === 'one')).toHaveLength(25);

  const events = journals.flat();
  const hashes = new Set(events.map(({ hash }) => hash));
  const outcomes = new Map(
    events.filter(({ type }) => type === 'DeliverySettled').map(({ data }) => [data.deliveryId, data.outcome]),
  );
  // Decisions never wait for the feed, so on a busy machine it trails them.
  await until(
    'the dashboard to hear each run end',
    () => runs.every(({ runId }) => published.some((event) => event.runId === runId && event.type === 'RunEnded')),
    90_000,
  );
  expect(published.length).toBeGreaterThan(events.length / 2);
  expect(published.filter(({ hash }) => !hashes.has(hash))).toEqual([]);
  expect(receipts.length).toBeGreaterThan(AGENTS.length);
  expect(receipts.filter(({ deliveryId, outcome }) => outcomes.get(deliveryId) !== outcome)).toEqual([]);
  expect(events.filter(({ type }) => type === 'JournalRecovered')).toEqual([]);

  const firstIn = (type, from, to) =>
    journals
      .flatMap(
        (journal) =>
          journal
            .filter((event) => event.type === type)
            .map(({ at }) => Date.parse(at))
            .find((at) => at >= from && at < to) ?? [],
      )
      .map((at) => at - from);
  const afterKill = firstIn('EpochTaken', killedAt, leaderKilledAt);
  const afterPause = firstIn('EpochTaken', pausedAt, wokenAt);
  const takeover = (times) => `${times.length} runs taken over in ${Math.min(...times)} to ${Math.max(...times)} ms`;
  const silences = AGENTS.flatMap((agent) => {
    const times = logOf(cluster.user, agent)
      .map(({ at }) => at)
      .filter((at) => at < leftAt);
    return times.slice(1).flatMap((at, index) => (at > leaderKilledAt ? at - times[index] : []));
  });
  process.stderr.write(
    `${answers.reduce((sum, { read }) => sum + read, 0)} answers, ${receipts.length} of them by people, in ${events.length} events\n` +
      `supervisor killed: ${takeover(afterKill)}\nsupervisor paused: ${takeover(afterPause)}\n` +
      `leader killed: no agent went longer than ${Math.max(...silences)} ms between two answers, and ${firstIn('EpochTaken', leaderKilledAt, leftAt).length} runs moved\n`,
  );
  // The two had shared the runs.
  expect(afterKill.length).toBeGreaterThan(0);
  expect(afterKill.length).toBeLessThan(AGENTS.length);
  expect(afterPause).toHaveLength(AGENTS.length);
  expect(Math.max(...afterKill, ...afterPause)).toBeLessThan(10_000);
}, 400_000);
