import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chain, GENESIS_HASH } from '#journal/port/chain';
import { openJournal, openJournalReader } from '#journal/open';
import { useInstallation } from '../support/belay.js';
import { runSql } from '../support/sqlite.js';

const user = useInstallation();
const START = { seq: 0, hash: GENESIS_HASH };
const place = (name) => join(user.cwd, name);
const at = (journal, ...args) =>
  user.belay([...args, '--json'], { env: { ...user.env, BELAY_JOURNAL: place(journal) } });

async function fill(name, runs) {
  const journal = await openJournal(place(name));
  for (const [run, { bodies, closes }] of Object.entries(runs))
    await journal.append(run, { events: chain(START, bodies), closes });
  await journal.close();
}

async function contents(name) {
  const reader = await openJournalReader(place(name));
  const heads = await reader.findStreams('', 100);
  const runs = await Promise.all(
    heads.map(async (head) => ({ ...head, events: await reader.read(head.stream, 1, 1e6) })),
  );
  await reader.close();
  return runs;
}

const RUNS = {
  ended: { bodies: ['"line\u2028break"', `"${'x'.repeat(300_000)}"`, '3'], closes: true },
  live: { bodies: ['1', '2'], closes: false },
};

it('carries on a restore that was cut off, byte for byte, and overwrites no other history', async () => {
  await fill('source', RUNS);
  expect((await at('source', 'backup', 'file')).items).toMatchObject([{ runs: 2, live: 1, events: 5 }]);
  await fill('half', { ended: { bodies: RUNS.ended.bodies.slice(0, 1) } });
  expect((await at('half', 'restore', 'file')).code).toBe(0);
  expect(await contents('half')).toEqual(await contents('source'));

  await fill('later', { live: { bodies: ['1', '2', '3'] } });
  const before = await contents('later');
  expect((await at('later', 'restore', 'file')).error).toBe('journal_not_empty');
  expect(await contents('later')).toEqual(before);
});

it('restores nothing from a file that is cut, changed, newer or no backup', async () => {
  await fill('source', RUNS);
  await at('source', 'backup', 'file');
  const text = readFileSync(place('file'), 'utf8');
  const spoilt = [
    text.slice(0, text.lastIndexOf('{')),
    text.replace('"closedAtSeq":3', '"closedAtSeq":2'),
    text.replace('"version":1', '"version":3'),
    'hello',
  ];
  const refusals = spoilt.map(async (bytes, index) => {
    user.write(`spoilt-${index}`, bytes);
    return (await at('target', 'restore', `spoilt-${index}`)).error;
  });
  expect(await Promise.all(refusals)).toEqual(['backup_damaged', 'backup_damaged', 'backup_too_new', 'not_a_backup']);
  expect(existsSync(place('target'))).toBe(false);
});

it('says that a run is damaged, and still saves its start and all other runs', async () => {
  await fill('source', RUNS);
  runSql(place('source'), "UPDATE events SET body = '9' WHERE body = '2'");
  expect(await at('source', 'backup', 'file')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/live is damaged at event 2/),
  });
  await at('target', 'restore', 'file');
  expect(await contents('target')).toMatchObject([
    { stream: 'live', seq: 1, closedAtSeq: 1 },
    { stream: 'ended', seq: 3, closedAtSeq: 3 },
  ]);
});
