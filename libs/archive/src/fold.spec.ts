import { pipe } from '#domain/projections/projection';
import { encodeEvent } from '#domain/run/model/envelope';
import { chain, GENESIS_HASH } from '#journal';
import { MemoryJournal } from '../../journal/test/memory-journal.js';
import { Scenario } from '../../domain/test/scenario.js';
import { foldArchive } from './archive.js';
import { foldRun } from './fold.js';

const RUN = 'run00001';
const scenario = new Scenario();
const stored = chain(
  { seq: 0, hash: GENESIS_HASH },
  [...scenario.startEvents, ...scenario.events].map((event, index) =>
    encodeEvent(event, { runId: RUN, seq: index + 1, id: 'id', at: 0 }),
  ),
);
const archiveOf = (events) => ({ runId: RUN, events: () => [events.slice(0, 2), events.slice(2)] });

let seen;
beforeEach(() => (seen = []));
const spy = { handle: (event, before, after) => void seen.push([before?.seq, event.seq, after.seq]) };
const upTo = (last) => stored.slice(0, last).map(({ seq }) => [seq - 1 || undefined, seq, seq]);

it('gives a projection each event once, with the run before and after it, across readings', async () => {
  const journal = new MemoryJournal();
  await journal.append(RUN, { events: stored.slice(0, 2) });
  const first = await foldRun(journal, RUN, undefined, [spy]);
  expect(await foldRun(journal, RUN, first, [spy])).toBe(first);
  await journal.append(RUN, { events: stored.slice(2) });
  const { last } = await foldRun(journal, RUN, first, [spy]);
  expect([seen, last]).toEqual([upTo(stored.length), { seq: stored.length, hash: stored.at(-1).hash }]);
});

it('gives a projection the events before a damaged one, and none after', async () => {
  const damaged = stored.with(3, { ...stored[3], body: '{}' });
  await expect(foldArchive(archiveOf(damaged), [spy])).rejects.toMatchObject({ code: 'journal_broken_link', seq: 4 });
  expect(seen).toEqual(upTo(3));
});

it('stops before the event that it is told to', async () => {
  const run = await foldArchive(archiveOf(stored), [spy], ({ seq }) => seq === 2);
  expect([run.seq, seen]).toEqual([1, upTo(1)]);
});

it('pipes on every output but undefined', async () => {
  const evenSeqs = { handle: ({ seq }) => (seq % 2 === 0 ? seq - 2 : undefined) };
  await foldArchive(archiveOf(stored.slice(0, 5)), [pipe(evenSeqs, (output) => seen.push(output))]);
  expect(seen).toEqual([0, 2]);
});
