import { setImmediate as later } from 'node:timers/promises';
import { MemoryJournal } from '../../../../libs/journal/test/memory-journal.js';
import { JournaledRun } from '../../test/journaled.js';
import { Feed } from './feed.js';

const clock = { now: () => 1_000_000 };

it('reads runs side by side, and brings each event once and in order even when a read fails', async () => {
  const journal = new MemoryJournal();
  const runs = Array.from({ length: 40 }, (_, at) => new JournaledRun(journal, `run000${10 + at}`, clock.now()));
  for (const run of runs) await run.save();
  const received = new Map(runs.map(({ runId }) => [runId, []]));
  const note = ({ runId, seq }) => received.get(runId).push(seq);
  const errors = [];
  const log = { debug() {}, error: (message) => errors.push(message) };
  const feed = new Feed(journal, clock, log, [{ backlog: { handle: note }, handle: note }]);
  await feed.sweep();

  const read = journal.read.bind(journal);
  let [reads, reading, most] = [0, 0, 0];
  journal.read = async (...range) => {
    if (++reads === 3) throw new Error('away');
    most = Math.max(most, ++reading);
    await later();
    reading--;
    return read(...range);
  };
  for (const run of runs) run.decided('safe');
  for (const run of runs) await run.save();
  for (const { runId } of runs) feed.appended(runId);
  await feed.sweep();

  expect([...received.values()]).toEqual(runs.map(({ events }) => events.map((_, at) => at + 1)));
  expect(most).toBeGreaterThan(1);
  expect(most).toBeLessThan(runs.length);
  expect(errors).toEqual(['The feed could not read the journal, and will try again']);
});
