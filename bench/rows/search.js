import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { MAIN } from '../../scripts/set-up.js';
import { writeManyActions } from '../many-actions.js';
import { quantile, timed, withServer } from '../stage.js';
import { folderWith } from './journal.js';

const RUNS = 1000;
const ACTIONS_PER_RUN = 100;
const REPEATS = 11;

/** Each with whether it has hits, which is checked. */
const SEARCHES = [
  ['a common text', { match: 'npm test' }, true],
  ['a rare text', { match: 'push --force' }, true],
  ['common words that no action has together', { match: 'src/order/test -- src' }, false],
  ['two letters that no action has', { match: 'zq' }, false],
  ['a file in one project', { file: '/srv/project-0/src/cart/order-view.ts' }, true],
  ['a rare rule', { rule: 'releases' }, true],
  ['common filters that no action passes together', { match: 'src', kind: 'read', by: 'policy' }, false],
];

async function medianMs(work) {
  const times = [];
  for (let repeat = 0; repeat < REPEATS; repeat++) times.push(await timed(work));
  return quantile(times, 0.5);
}

export async function* search(scale) {
  const runs = RUNS * scale;
  const { data } = await folderWith((journal) => writeManyActions(journal, runs, ACTIONS_PER_RUN));
  const size = `${(runs * ACTIONS_PER_RUN).toLocaleString('en')} actions in ${runs.toLocaleString('en')} runs`;
  const node = (...args) => execFileSync(process.execPath, args, { env: { HOME: data }, stdio: 'ignore' });
  const command = () => node(MAIN, 'actions', '--match', 'push --force', '--data', data);
  const journal = new DatabaseSync(join(data, 'journal.sqlite'), { readOnly: true });
  const scan = () => journal.prepare(`SELECT count(*) FROM events WHERE body LIKE '%push --force%'`).get();
  scan();
  const baseline = ["a scan of the journal by SQLite's `LIKE`", await timed(scan)];
  journal.close();

  yield { measure: `Building the index of ${size}`, unit: 's', value: (await timed(command)) / 1000 };
  const megabytes = (name) => statSync(join(data, name)).size / 2 ** 20;
  yield {
    measure: 'Its size',
    unit: 'MB',
    value: megabytes('index.sqlite'),
    baseline: ['the journal', megabytes('journal.sqlite')],
  };
  const bare = await medianMs(() => node('-e', '0'));
  yield {
    measure: '`belay actions --match`, with no server',
    unit: 'ms',
    value: await medianMs(command),
    baseline: ['`node -e 0`', bare],
  };
  yield* await withServer({ data }, async ({ api }) => {
    const rows = [];
    for (const [what, query, hasHits] of SEARCHES) {
      const ask = async () => {
        const { actions, unread } = await api(`/api/actions?${new URLSearchParams(query)}`);
        if (unread > 0 || hasHits !== actions.length > 0) throw new Error(`The search for ${what} went wrong.`);
      };
      rows.push({ measure: `A search for ${what}`, unit: 'ms', value: await medianMs(ask), baseline, atMost: 200 });
    }
    for (const [measure, path] of [
      ['A search of the runs that has no hit', '/api/runs?match=nothing'],
      ['Statistics of 90 days', '/api/statistics?days=90'],
    ])
      rows.push({ measure, unit: 'ms', value: await medianMs(() => api(path)) });
    return rows;
  });
}
