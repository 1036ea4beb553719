import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readVerified } from '#journal';
import { SqliteJournal } from '#journal/sqlite/sqlite-journal';
import { MAIN } from '../../scripts/set-up.js';
import { writeRun } from '../long-run.js';
import { quantile, scratch, timed, withServer } from '../stage.js';

const RUN = 'benchrun';
const VERIFIED_EVENTS = 1_000_000;
const RECOVERED_EVENTS = 100_000;
const FINISHED_RUNS = 1000;
/** Far less than the events take, so a reader that kept them would die. */
const HEAP_MIB = 64;

/** A data folder whose journal was filled by `fill`. */
export async function folderWith(fill) {
  const data = join(scratch(), 'data');
  mkdirSync(data);
  const journal = SqliteJournal.open(join(data, 'journal.sqlite'));
  const filled = await fill(journal);
  await journal.close();
  return { data, filled };
}

export const withFinishedRuns = (count) =>
  folderWith(async (journal) => {
    for (let number = 0; number < count; number++) await writeRun(journal, `${number}`.padStart(8, 'r'), 20);
  });

export async function* verify(scale) {
  const { data, filled: events } = await folderWith((journal) => writeRun(journal, RUN, VERIFIED_EVENTS * scale));
  const belay = (...args) =>
    execFileSync(process.execPath, [`--max-old-space-size=${HEAP_MIB}`, MAIN, ...args, '--data', data], {
      env: { HOME: data },
      stdio: ['ignore', 'ignore', 'inherit'],
    });
  const rate = async (work) => (1000 * events) / (await timed(work));
  const bare = await rate(async () => {
    const journal = SqliteJournal.openReadOnly(join(data, 'journal.sqlite'));
    for await (const page of readVerified(journal, RUN)) for (const { body } of page) JSON.parse(body);
    await journal.close();
  });
  const file = join(scratch(), 'run.belay');
  belay('export', RUN, '--out', file);
  const row = { unit: 'events a second', baseline: ['read, parse and hash', bare], atLeastTimes: 0.5 };
  const size = `${(VERIFIED_EVENTS * scale) / 1e6} million events`;
  yield { ...row, measure: `Verify and fold ${size}`, value: await rate(() => belay('verify', RUN)) };
  yield { ...row, measure: 'The same from their export', value: await rate(() => belay('verify', file)) };
}

/** From starting a server to its ready line, which comes once every open run was folded, verified and taken over. */
async function startMs(folder) {
  const start = performance.now();
  return withServer(folder, () => performance.now() - start);
}

export async function* recovery(scale) {
  const median = async (folder) => quantile([await startMs(folder), await startMs(folder), await startMs(folder)], 0.5);
  const baseline = ['with no run', await median({})];
  const events = RECOVERED_EVENTS * scale;
  const live = await folderWith((journal) => writeRun(journal, RUN, events, { ends: false }));
  yield {
    measure: `Start and recover a run of ${events.toLocaleString('en')} events`,
    unit: 'ms',
    value: await startMs(live),
    baseline,
    atMost: 3000 * scale,
  };
  const runs = FINISHED_RUNS * scale;
  yield {
    measure: `Start beside ${runs.toLocaleString('en')} finished runs`,
    unit: 'ms',
    value: await median(await withFinishedRuns(runs)),
    baseline,
    atMostTimes: 1.25,
  };
}
