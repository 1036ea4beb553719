import { closeSync, openSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { foldRun } from '#archive/fold';
import { Actions } from '#domain/projections/actions';
import { isListed } from '#domain/projections/views/action-view';
import { Connection } from '#journal/sqlite/connection';
import { BO } from '../../../../libs/domain/test/scenario.js';
import { HOUR, NOW, useIndex } from '../../test/indexed.js';
import { JournaledRun } from '../../test/journaled.js';

const stage = useIndex();
const begin = (runId, at = NOW) => new JournaledRun(stage.journal, runId, at);
const eventsOf = (runId) => stage.journal.streams.get(runId).events;

async function ended(runId, subjects, at) {
  const run = begin(runId, at);
  for (const subject of subjects) run.call(subject);
  await run.end();
}

async function everyPage(index, query = {}) {
  const pages = [await index.searchActions({ limit: 1000, ...query })];
  while (pages.at(-1).next) pages.push(await index.searchActions({ limit: 1000, ...query, from: pages.at(-1).next }));
  return pages.flatMap(({ actions }) => actions);
}

const subjects = async (index, query) =>
  (await everyPage(index, { order: 'oldest', ...query })).map(({ subject }) => subject);
const runIds = async (index, query) => (await index.searchRuns({ limit: 50, ...query })).runs.map(({ runId }) => runId);
const answers = async (index) => [
  await everyPage(index),
  await index.searchRuns({ limit: 50 }),
  await index.statistics({ days: 7 }),
];

async function night() {
  await ended('first001', ['safe one', 'cat src/a.ts'], NOW - 30 * HOUR);
  const live = begin('live0001');
  live.call('careful push');
  live.answer({ choice: 'allow' }, BO);
  live.finding();
  live.decided('bad idea');
  await live.save();
  return live;
}

it('finds what going through every run finds, for any text, filter, order and size of page', async () => {
  const piece = fc.constantFrom(...'abAB /."\'*\\\n\0éİΣς€_-%', '😀', '\ud83d', 'src/', 'a.ts', 'OR', 'NEAR(');
  const text = (most) => fc.string({ unit: piece, minLength: 1, maxLength: most });
  const texts = fc.sample(text(12), { numRuns: 240, seed: 1 });
  const all = [];
  for (const runId of ['run00003', 'run00001', 'run00002']) {
    const run = begin(runId);
    for (const [at, subject] of texts.splice(0, 80).entries()) {
      const start = ['safe', 'bad', 'careful', ''][at % 4];
      run.call(start + subject, { question: { kind: at % 3 ? 'confirm' : 'other' } });
      if (start === 'careful') run.answer({ choice: at % 8 > 2 ? 'allow' : 'deny' }, BO);
      if (run.session().delivery) run.finding();
      await run.save();
      run.now += (at % 5) * 300;
    }
    const actions = new Actions();
    await foldRun(stage.journal, runId, undefined, [actions]);
    all.push(...JSON.parse(JSON.stringify(actions.all)));
  }
  all.sort(
    (one, other) => one.at.localeCompare(other.at) || one.runId.localeCompare(other.runId) || one.seq - other.seq,
  );
  const index = stage.open({ isRemote: true });
  const time = fc.integer({ min: NOW, max: NOW + 50_000 });
  const sometimes = (arbitrary) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, arbitrary);
  const among = (...values) => sometimes(fc.constantFrom(...values));
  const filters = fc.record({
    match: fc.option(text(3), { nil: undefined, freq: 3 }),
    file: among('a.ts', '/project/a.ts', 'src', 'b'),
    dir: among('/', '/project/', '/proj'),
    kind: among('confirm', 'other'),
    by: among('BO', 'policy'),
    rule: among('safe', 'careful'),
    verdict: among('allowed', 'denied', 'unasked'),
    since: sometimes(time),
    until: sometimes(time),
  });
  let withHits = 0;
  await fc.assert(
    fc.asyncProperty(
      filters,
      fc.constantFrom('newest', 'oldest'),
      fc.constantFrom(7, 1000),
      async (filter, order, limit) => {
        const [since, until] = [filter.since, filter.until].map((ms) => ms && new Date(ms).toISOString());
        const expected = all.filter((action) => isListed(action, filter));
        withHits += Number(expected.length > 0);
        const found = await everyPage(index, { ...filter, since, until, order, limit });
        expect(order === 'newest' ? found.reverse() : found).toEqual(expected);
      },
    ),
    { numRuns: 400, seed: 2 },
  );
  expect(withHits).toBeGreaterThan(100);
}, 60_000);

it.each([
  ['deleted', (file) => rmSync(file)],
  ['emptied', (file) => truncateSync(file, 0)],
  ['cut short', (file) => truncateSync(file, 9000)],
  ['not a database', (file) => writeFileSync(file, 'something else, and long enough for a header'.repeat(9))],
  [
    'overwritten in the middle',
    (file) => {
      const fd = openSync(file, 'r+');
      writeSync(fd, Buffer.alloc(statSync(file).size - 8192, 0x55), 0, undefined, 8192);
      closeSync(fd);
    },
  ],
  [
    'of another version',
    (file) => new Connection(file, { timeout: 0 }).exec('DROP TABLE actions; PRAGMA user_version = 1'),
  ],
])('gives the same answers after the index was %s, to a process that has it open and to a new one', async (_, harm) => {
  const live = await night();
  const index = stage.open();
  const before = await answers(index);
  expect(before[0]).toHaveLength(4);
  harm(stage.file);
  expect(await answers(stage.open())).toEqual(before);
  harm(stage.file);
  expect(await Promise.all([answers(index), answers(index)])).toEqual([before, before]);
  live.call('later');
  await live.save();
  expect([await subjects(index, { match: 'later' }), stage.warnings]).toEqual([['later'], []]);
});

it('works in memory where the file cannot be made, and says so', async () => {
  await night();
  writeFileSync(join(stage.folder, 'file'), '');
  const index = stage.open({ file: join(stage.folder, 'file/index.sqlite') });
  expect(await answers(index)).toEqual(await answers(stage.open()));
  expect(stage.warnings).toEqual([expect.stringContaining('built in memory')]);
});

it('holds each thing once when several processes read a live run, in turns and at once', async () => {
  const live = await night();
  const [one, other] = [stage.open(), stage.open()];
  for (let step = 0; step < 9; step++) {
    live.call(`careful ${step}`);
    await live.save();
    await [one, other][step % 2].catchUp();
    live.answer();
    live.finding();
    await live.save();
    await Promise.all([one, other, stage.open()].slice(step % 3).map((index) => index.catchUp()));
  }
  await live.end();
  expect(await answers(one)).toEqual(await answers(stage.open({ file: join(stage.folder, 'fresh') })));
  expect(await subjects(other, { verdict: 'waiting' })).toEqual([]);
});

it('pages a run that is longer than a batch, and subjects that fill a message', async () => {
  const run = begin('long0001');
  for (let count = 0; count < 5200; count++) {
    run.call(count < 8 ? `${count}`.repeat(90_000) : `step ${count}`);
    run.facts(run.fact('CallEnded', { actionId: run.promptId, outcome: 'succeeded', exitCode: 0 }));
  }
  await run.end();
  const index = stage.open({ isRemote: true });
  const { actions } = await index.searchActions({ order: 'oldest', limit: 1000 });
  expect(JSON.stringify(actions).length).toBeLessThan(600_000);
  const all = await everyPage(index, { order: 'oldest' });
  expect([all.length, all.every(({ exitCode }) => exitCode === 0)]).toEqual([5200, true]);
}, 60_000);

it('keeps no piece of a pruned action in its file, even if a query has already dropped the run', async () => {
  for (const number of [1, 2, 3]) await ended(`other00${number}`, Array(40).fill('safe one'));
  await ended('pruned01', ['秘密鍵']);
  const index = stage.open();
  const isInFile = () => /密鍵|pruned01/.test(readFileSync(stage.file, 'utf8'));
  await index.catchUp();
  expect(isInFile()).toBe(true);
  await stage.journal.remove('pruned01');
  await index.catchUp();
  await index.sweep();
  expect([isInFile(), (await subjects(index, { match: 'safe' })).length]).toEqual([false, 120]);
});

describe.each([
  ['a file', false],
  ['a server', true],
])('over a journal in %s', (_, isRemote) => {
  it('finds new runs, and the end of one that was live, and loses those that were pruned', async () => {
    const live = await night();
    const index = stage.open({ isRemote });
    expect(await runIds(index, { outcome: 'live' })).toEqual(['live0001']);
    await live.end();
    const newer = Array.from({ length: 40 }, (_, at) => `newer0${at + 10}`);
    for (const runId of newer) await ended(runId, ['ls']);
    expect(await runIds(index, { outcome: 'succeeded' })).toEqual([...newer.toReversed(), 'live0001', 'first001']);
    await stage.journal.remove('first001');
    expect([await subjects(index, { match: 'a.ts' }), await runIds(index, { match: 'first' })]).toEqual([[], []]);
    const db = new Connection(stage.file, { timeout: 0 });
    expect(db.prepare(`SELECT rowid FROM action_terms('cat')`).all()).toEqual([]);
  });

  it('finds damage that comes after a run was read, keeps what is before it, and notices a repair', async () => {
    await night();
    const index = stage.open({ isRemote });
    const sound = await answers(index);
    const event = eventsOf('first001').find(({ body }) => body.includes('cat src'));
    const { body } = event;
    event.body = body.replaceAll('a.ts', 'b.ts');
    stage.now += 6 * 60_000;
    const [actions, { runs, unreadable }] = await answers(index);
    expect(actions.map(({ subject }) => subject)).toEqual(['bad idea', 'careful push', 'safe one']);
    expect(runs[1]).toMatchObject({
      status: 'ended',
      endReason: null,
      outcome: 'unreadable',
      outcomeInWords: 'damaged',
    });
    expect(unreadable).toMatchObject([{ runId: 'first001', message: expect.stringContaining(`event ${event.seq}:`) }]);
    event.body = body;
    stage.now += 6 * 60_000;
    expect(await answers(index)).toEqual(sound);
  });

  it('follows a live run that went back in time, as after a restore', async () => {
    await night();
    const index = stage.open({ isRemote });
    await index.catchUp();
    for (const calls of [['short'], Array.from({ length: 30 }, (_, at) => `other ${at}`)]) {
      stage.journal.streams.delete('live0001');
      const again = begin('live0001');
      for (const subject of calls) again.call(subject);
      await again.save();
      expect(await subjects(index, { since: new Date(NOW).toISOString() })).toEqual(calls);
    }
  });
});

it('calls a run damaged whose last events are gone', async () => {
  await ended('cut00001', ['ls']);
  eventsOf('cut00001').pop();
  expect((await stage.open().searchRuns({ limit: 9 })).runs).toMatchObject([{ outcomeInWords: 'damaged' }]);
});

it('reads only the runs of a page to list them, and of a live run only what is new', async () => {
  const live = await night();
  const index = stage.open({ isRemote: true });
  expect(await runIds(index, { limit: 1 })).toEqual(['live0001']);
  expect(stage.reads).not.toContainEqual(['first001', 1]);
  expect(await runIds(index, { before: 'live0001' })).toEqual(['first001']);
  const next = eventsOf('live0001').length + 1;
  stage.reads.length = 0;
  live.call('more');
  await live.save();
  await index.catchUp();
  expect(stage.reads).toEqual([['live0001', next]]);
});

it("lists a run's command, folder and outcome, and finds it by them", async () => {
  await night();
  const failed = begin('failed01');
  failed.facts(failed.fact('Exited', { exitCode: 3, signal: null }));
  await failed.end();
  const index = stage.open();
  expect((await index.searchRuns({ limit: 9, outcome: 'failed' })).runs).toMatchObject([
    { runId: 'failed01', command: 'a', cwd: '/project', outcomeInWords: 'exit code 3' },
  ]);
  expect(await runIds(index, { match: 'PROJECT', until: new Date(NOW).toISOString() })).toEqual(['first001']);
  expect(await runIds(index, { match: 'ann\0x' })).toEqual([]);
});
