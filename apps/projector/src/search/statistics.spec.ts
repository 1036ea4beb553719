import { chain, GENESIS_HASH } from '#journal';
import { BO } from '../../../../libs/domain/test/scenario.js';
import { HOUR, NOW, useIndex } from '../../test/indexed.js';
import { JournaledRun } from '../../test/journaled.js';

const NOTHING = { allowedByPolicy: 0, deniedByPolicy: 0, allowedByPerson: 0, deniedByPerson: 0, typed: 0 };

const stage = useIndex();
const over = (days, index = stage.open()) => index.statistics({ days });

async function endedRun(runId, at) {
  const run = new JournaledRun(stage.journal, runId, at);
  run.decided('safe');
  await run.end();
}

it('counts decisions by hour, waits, rules and uncertain deliveries', async () => {
  const run = new JournaledRun(stage.journal, 'run00001', NOW - 2 * HOUR);
  for (const subject of ['safe 1', 'safe 2', 'bad']) run.decided(subject);
  run.open('slow');
  await run.save();
  run.wait(2 * HOUR);
  run.answer({ choice: 'deny' });
  run.finding();
  run.open('at the terminal');
  run.type();
  run.typeOver();
  run.close();
  run.open('lost', { agentId: 'b' });
  run.answer();
  run.finding(null);
  await run.save();

  const { waits, ...rest } = await over(1);
  expect(waits.filter(({ count }) => count > 0)).toEqual([
    { upToMs: 5000, count: 2 },
    { upToMs: null, count: 1 },
  ]);
  expect(rest).toEqual({
    hours: [
      { ...NOTHING, at: '2030-01-10T10:00:00.000Z', allowedByPolicy: 2, deniedByPolicy: 1 },
      { ...NOTHING, at: '2030-01-10T12:00:00.000Z', allowedByPerson: 1, deniedByPerson: 1, typed: 1 },
    ],
    rules: [
      { rule: 'safe', count: 2 },
      { rule: 'bad', count: 1 },
    ],
    uncertain: [
      {
        runId: 'run00001',
        deliveryId: run.last('DeliverySettled').deliveryId,
        agentId: 'b',
        at: new Date(NOW).toISOString(),
        open: true,
      },
    ],
    people: [{ name: 'ann', allowed: 1, denied: 1, typed: 1 }],
    timedOut: 0,
    complete: true,
    unread: 0,
    unreadable: [],
  });
});

it('counts a prompt that timed out, whether that ended its run or denied it', async () => {
  const ended = new JournaledRun(stage.journal, 'ended001', NOW, { promptTimeoutMs: 30_000 });
  const denied = new JournaledRun(stage.journal, 'denied01', NOW, {
    policies: { unanswered: { after: '30s', action: 'deny' } },
  });
  for (const run of [ended, denied]) {
    run.open('anyone?');
    await run.save();
    run.wait(20_000);
    run.open('only just asked', { agentId: 'b' });
    await run.save();
    run.wait(10_000);
    await run.save();
  }
  const { timedOut, waits } = await over(1);
  expect([timedOut, waits.filter(({ count }) => count > 0)]).toEqual([2, [{ upToMs: 60_000, count: 2 }]]);
});

it('counts a call that the policy released once, though the agent then asks about it', async () => {
  const run = new JournaledRun(stage.journal, 'run00001', NOW);
  run.call('safe 1');
  run.call('safe 2');
  run.open('safe 2', { action: { id: run.promptId, isWhole: true } });
  run.finding();
  await run.save();
  expect(run.last('DecisionMade')).toMatchObject({ by: 'policy', decision: 'allow' });
  expect(await over(1)).toMatchObject({ hours: [{ allowedByPolicy: 2 }], rules: [{ rule: 'safe', count: 2 }] });
});

it('names each of several people who approved, once', async () => {
  const rules = [{ name: 'two', match: { questions: ['*'] }, action: 'ask', approvals: 2 }];
  const run = new JournaledRun(stage.journal, 'run00001', NOW, { policies: { rules } });
  run.open('deploy?');
  run.answer();
  run.answer({ choice: 'allow' }, BO);
  await run.save();
  expect(await over(1)).toMatchObject({
    hours: [{ allowedByPerson: 1 }],
    people: ['ann', 'bo'].map((name) => ({ name, allowed: 1 })),
  });
});

it('follows a live run, and counts an old one only in a period that holds it', async () => {
  await endedRun('old00001', NOW - 72 * HOUR);
  const live = new JournaledRun(stage.journal, 'live0001', NOW);
  const index = stage.open();
  for (const count of [1, 2]) {
    live.decided(`safe ${count}`);
    await live.save();
    expect((await over(1, index)).rules).toEqual([{ rule: 'safe', count }]);
  }
  expect((await over(7, index)).rules).toEqual([{ rule: 'safe', count: 3 }]);
});

it('keeps an unresolved write of an ended run, however old, until it is resolved', async () => {
  const run = new JournaledRun(stage.journal, 'old00001', NOW - 72 * HOUR);
  run.line();
  run.finding({ verdict: 'partial', reason: 'cut_short' });
  await run.end();
  const index = stage.open();
  expect((await over(1, index)).uncertain).toMatchObject([{ runId: 'old00001', open: true }]);
  run.resolve();
  await run.save();
  expect([(await over(1, index)).uncertain, (await over(7, index)).uncertain]).toMatchObject([[], [{ open: false }]]);
});

it('counts all of more than 2,000 runs, and first answers with a part if time is up', async () => {
  await endedRun('model001', NOW);
  const model = await stage.journal.read('model001', 1, 100);
  for (let count = 1; count < 2010; count++) {
    const runId = `${count}`.padStart(8, '0');
    const events = chain(
      { seq: 0, hash: GENESIS_HASH },
      model.map(({ body }) => body.replaceAll('model001', runId)),
    );
    await stage.journal.append(runId, { events, closes: true });
  }
  const part = await over(1, stage.open({ waitMs: 1 }));
  expect([part.complete, part.unread > 0]).toEqual([false, true]);
  expect(await over(1)).toMatchObject({ complete: true, rules: [{ count: 2010 }] });
}, 60_000);

it('counts the other runs when one is damaged, and names that one', async () => {
  await endedRun('ended001', NOW);
  await stage.journal.append('damaged1', { events: [{ seq: 1, body: '{', hash: 'f'.repeat(64) }] });
  expect(await over(1)).toMatchObject({
    complete: false,
    unread: 0,
    unreadable: [{ runId: 'damaged1', code: 'journal_damaged' }],
    rules: [{ count: 1 }],
  });
});
