import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openJournal } from '#journal/open';
import { JournaledRun } from '../../apps/projector/test/journaled.js';
import { BO } from '../../libs/domain/test/scenario.js';
import { until, useInstallation } from '../support/belay.js';
import { untilEnded } from '../support/gateway.js';
import { runSql } from '../support/sqlite.js';
import { addToken, asking, DESKTOP, DEVICES, launch, useVisitors } from './visitor.js';

const MARKUP = '=1+1 <img src=x onerror=alert(1)> src/pay.ts';
const DAY = 86_400_000;
const user = useInstallation({ shared: true });
const visit = useVisitors(user);
const rowsOf = ({ page }, name) => page.getByRole('list', { name }).getByRole('listitem');
const hasRows = (rows, count) => until(`${count} rows`, async () => (await rows.count()) === count);
let failed;

async function answered(question, decision) {
  const runId = await launch(user, `${asking(question, 'answer')}; exit 3`);
  await user.api(`/api/prompts/${(await user.prompt(runId)).id}/answer`, { decision });
  await untilEnded(user, runId);
  return runId;
}

beforeAll(async () => {
  mkdirSync(user.data, { mode: 0o700 });
  const file = join(user.data, 'journal.sqlite');
  const journal = await openJournal(file);
  for (let number = 10; number < 70; number++) {
    const run = new JournaledRun(journal, `stored${number}`, Date.now() - (number < 12 ? 20 : 2) * DAY + number);
    run.call(number === 10 ? 'cat /project/src/pay.ts' : number === 69 ? MARKUP : `safe step ${number}`);
    if (number === 68) {
      run.call('careful: git push');
      run.answer({ choice: 'allow' }, BO);
      run.finding();
    }
    await run.end();
  }
  await journal.close();
  runSql(file, `UPDATE events SET hash = 'changed' WHERE body LIKE '%stored11%RunEnded%'`);
  await user.up();
  failed = await answered('Overwrite notes.txt?', 'deny');
}, 120_000);

describe.each(DEVICES)('on a $device', (device) => {
  it('finds who touched a file and who approved a push, and opens the moment', async () => {
    const ann = await visit(device);
    const rows = rowsOf(ann, 'Actions');
    await ann.page.getByRole('link', { name: 'Search' }).click();
    await hasRows(rows, 50);
    await ann.sees('The journal of stored11 is damaged');
    await ann.page.getByLabel('File').fill('/project/src/pay.ts');
    await ann.press('Search');
    await hasRows(rows, 2);
    await ann.page.getByText('More filters').click();
    await ann.page.getByLabel('From').fill(new Date(Date.now() - 7 * DAY).toISOString().slice(0, 10));
    await ann.press('Search');
    await hasRows(rows, 1);
    await ann.page.reload();
    await hasRows(rows, 1);
    expect([await rows.innerText(), await ann.barriers()]).toEqual([expect.stringContaining(MARKUP), []]);

    await ann.go('/search?match=git+push');
    await ann.sees('by bo · rule "careful"');
    expect(await ann.page.getByLabel('File').inputValue()).toBe('');
    await ann.go('/search?file=notes.txt&verdict=denied');
    await ann.page.getByRole('link', { name: 'Overwrite notes.txt?' }).click();
    await ann.page.locator('.timeline [aria-current]', { hasText: 'Overwrite notes.txt?' }).waitFor();
  });

  it('searches and pages the runs, and comes back to the same place', async () => {
    const ann = await visit(device, '/runs');
    const rows = rowsOf(ann, 'Runs');
    await hasRows(rows, 50);
    await ann.page.getByRole('link', { name: 'stored30' }).click();
    await ann.sees('Run stored30');
    await ann.page.goBack();
    await until('the row to be in view', async () => {
      const box = await ann.page.getByRole('link', { name: 'stored30' }).boundingBox();
      return box.y > 0 && box.y < device.viewport.height;
    });
    await ann.page.getByRole('link', { name: 'Older' }).click();
    await hasRows(rows, 11);
    expect(await rows.filter({ hasText: 'stored11' }).innerText()).toMatch(/damaged$/);

    await ann.page.getByLabel('Text').fill('overwrite');
    await ann.page.getByLabel('Outcome', { exact: true }).selectOption('failed');
    await hasRows(rows, 1);
    expect(await rows.innerText()).toMatch(new RegExp(`^${failed}[^]*bash -c[^]*${user.cwd}[^]*exit code 3$`));
    expect(await ann.barriers()).toEqual([]);
    await ann.page.getByRole('link', { name: failed }).click();
    await ann.page.locator('.page-head .badge', { hasText: 'exit code 3' }).waitFor();
  });
});

it('downloads every hit as CSV, and not only the page', async () => {
  const ann = await visit(DESKTOP, '/search?dir=/project');
  await hasRows(rowsOf(ann, 'Actions'), 50);
  const [download] = await Promise.all([ann.page.waitForEvent('download'), ann.press('Download CSV')]);
  const text = readFileSync(await download.path(), 'utf8');
  expect(text).toBe(`\uFEFF${(await user.belay(['actions', '--dir', '/project', '--csv'])).stdout}`);
  expect([text.split('\n').length, text.includes(`"'${MARKUP}"`)]).toEqual([63, true]);
});

it('names people and a damaged run in the statistics, which keep up', async () => {
  const ann = await visit(DESKTOP, '/statistics');
  await ann.sees('The journal of stored11 is damaged');
  const rows = ann.page.getByRole('table', { name: 'Who answered' }).locator('tbody tr');
  expect(await rows.allInnerTexts()).toEqual(['bo\t1\t0\t0', 'owner\t0\t1\t0']);
  expect(await ann.barriers()).toEqual([]);
  await answered('Again?', 'allow');
  await until('the new answer', async () => (await rows.first().innerText()) === 'owner\t1\t1\t0');
});

it('offers a viewer no search of commands', async () => {
  const vera = await visit(DESKTOP, '/runs', await addToken(user, 'vera', 'viewer'));
  await hasRows(rowsOf(vera, 'Runs'), 50);
  const offers = [
    vera.page.getByLabel('Text'),
    vera.page.getByRole('link', { name: 'Search' }),
    vera.page.getByText('bash -c'),
  ];
  expect(await Promise.all(offers.map((offer) => offer.count()))).toEqual([0, 0, 0]);
});
