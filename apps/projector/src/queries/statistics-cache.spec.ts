import { MemoryJournal } from '../../../../libs/journal/test/memory-journal.js';
import { JournaledRun } from '../../test/journaled.js';
import { StatisticsCache } from './statistics-cache.js';

const HOUR = 3_600_000;
const NOW = Date.parse('2030-01-10T12:30:00Z');
const NOTHING = { allowedByPolicy: 0, deniedByPolicy: 0, allowedByPerson: 0, deniedByPerson: 0, typed: 0 };

let journal, reads, clock;
beforeEach(() => {
  journal = new MemoryJournal();
  clock = { now: () => NOW };
  reads = [];
  const read = journal.read.bind(journal);
  journal.read = (stream, from, limit) => (reads.push([stream, from]), read(stream, from, limit));
});

async function endedRun(runId, at) {
  const run = new JournaledRun(journal, runId, at);
  run.decided('safe');
  await run.end();
}

it('counts decisions by hour, waits, rules and uncertain deliveries', async () => {
  const run = new JournaledRun(journal, 'run00001', NOW - 2 * HOUR);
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

  const { waits, ...rest } = await new StatisticsCache(journal, clock).over(1);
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
    complete: true,
  });
});

it('reads an ended run once, a live one from where it stopped, and an old one only for a period that holds it', async () => {
  await endedRun('old00001', NOW - 72 * HOUR);
  await endedRun('ended001', NOW);
  const live = new JournaledRun(journal, 'live0001', NOW);
  await live.save();
  const cache = new StatisticsCache(journal, clock);
  expect((await cache.over(1)).rules).toEqual([{ rule: 'safe', count: 1 }]);
  expect(reads).not.toContainEqual(['old00001', 1]);

  reads.length = 0;
  live.decided('safe');
  await live.save();
  expect((await cache.over(1)).rules).toEqual([{ rule: 'safe', count: 2 }]);
  expect(reads.filter(([stream, from]) => stream !== 'live0001' || from === 1)).toEqual([]);
  expect((await cache.over(7)).rules).toEqual([{ rule: 'safe', count: 3 }]);
  expect((await cache.over(1)).rules).toEqual([{ rule: 'safe', count: 2 }]);
});

it('says so when the period has more runs than it reads', async () => {
  await endedRun('old00001', NOW - 72 * HOUR);
  await endedRun('ended001', NOW);
  const cache = new StatisticsCache(journal, clock, 1);
  expect(await cache.over(1)).toMatchObject({ complete: true });
  expect(await cache.over(7)).toMatchObject({ complete: false, rules: [{ count: 1 }] });
});

it('answers with a part when time is up, and goes on from there', async () => {
  await endedRun('ended001', NOW);
  await endedRun('ended002', NOW);
  const cache = new StatisticsCache(journal, { now: () => NOW + reads.length * 2000 });
  expect(await cache.over(1)).toMatchObject({ complete: false, rules: [{ count: 1 }] });
  expect(await cache.over(1)).toMatchObject({ complete: true, rules: [{ count: 2 }] });
});

it('counts the other runs when one is damaged, and does not call that complete', async () => {
  await endedRun('ended001', NOW);
  await journal.append('damaged1', { events: [{ seq: 1, body: '{', hash: 'f'.repeat(64) }] });
  expect(await new StatisticsCache(journal, clock).over(1)).toMatchObject({
    complete: false,
    rules: [{ count: 1 }],
  });
});
