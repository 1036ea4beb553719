import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { until, useInstallation } from '../support/belay.js';
import { rowsInSight, swipe } from '../support/browser.js';
import { untilEnded } from '../support/gateway.js';
import { DESKTOP, launch, PHONE, useVisitors } from './visitor.js';

const user = useInstallation({ shared: true });
const visit = useVisitors(user);
let runId;

beforeAll(async () => {
  await user.up();
  runId = await launch(user, `read -p 'Ship it? [y/N] '; seq 100; echo "the end $(printf '%100s')far"`);
  await user.api(`/api/prompts/${(await user.prompt(runId)).id}/answer`, { decision: 'allow' });
  await untilEnded(user, runId);
  await user.json('replay', runId, '--html', 'run.html');
});

it.each([
  { name: 'the app', address: () => `${user.server.url}/#/runs/${runId}`, moment: /\/events\/\d+$/ },
  { name: 'the standalone page', address: () => pathToFileURL(join(user.cwd, 'run.html')).href, moment: /#\d+$/ },
])('in $name a moment has an address and a time, and its screen is in sight and scrolls', async (where) => {
  const ann = await visit(PHONE);
  const { page } = ann;
  await ann.sees('Nothing is waiting');
  await page.goto(where.address());
  const event = (name) => page.getByRole('button', { name });
  const shows = (row) => until(`the row ${row}`, async () => (await rowsInSight(page)).find((each) => row.test(each)));

  await ann.atEachSize(async () => {
    await event('Run ended').click();
    await shows(/^the end/);
    await event('Waits for a person').click();
    await shows(/^Ship it/);
    expect(await ann.barriers()).toEqual([]);
  });
  expect(await event('Allowed by').innerText()).toMatch(/\d:\d\d:\d\d[^]*Allowed by owner after .*\(Ship it\?/);

  const waiting = page.url();
  expect(waiting).toMatch(where.moment);
  await event('Exited with').click();
  await until('another address', () => page.url() !== waiting);
  await page.reload();
  await page.locator('[aria-current=step]', { hasText: 'Exited with' }).waitFor();
  await shows(/^the end/);

  const host = page.locator('.xterm').locator('..');
  const { y, height } = await host.boundingBox();
  await swipe(page, { x: 300, y: y + 50 }, { x: 100, y: y + 50 });
  await until('a sideways scroll', () => host.evaluate(({ scrollLeft }) => scrollLeft));
  await until('the first line', async () => {
    await swipe(page, { x: 200, y: y + 20 }, { x: 200, y: y + height - 20 });
    return (await rowsInSight(page))[0]?.startsWith('Ship it');
  });

  await page.goto(waiting);
  await page.locator('[aria-current=step]', { hasText: 'Waits for a person' }).waitFor();
  await shows(/^Ship it/);
  ann.trouble = ann.trouble.filter((each) => !each.startsWith('a request to file:'));
});

describe('a recording of several segments', () => {
  let longRunId;
  beforeAll(async () => {
    const flood = `seq -f '%.0f ${'-'.repeat(92)}' 100000`;
    longRunId = await launch(user, `echo the start; ${flood}; read -p 'Halfway? [y/N] '; ${flood}; echo the end`);
    await user.api(`/api/prompts/${(await user.prompt(longRunId)).id}/answer`, { decision: 'allow' });
    await untilEnded(user, longRunId);
    await user.json('replay', longRunId, '--html', 'long.html');
  });

  it.each([
    { name: 'the app', address: () => `${user.server.url}/#/runs/${longRunId}` },
    { name: 'the standalone page', address: () => pathToFileURL(join(user.cwd, 'long.html')).href },
  ])('opens at any moment in $name', async ({ address }) => {
    const ann = await visit(DESKTOP);
    await ann.sees('Nothing is waiting');
    await ann.page.goto(address());
    for (const [name, rows] of [
      ['Run ended', /100000 -+\s*\nthe end/],
      ['Waits for a person', /100000 -+\s*\nHalfway\?/],
    ]) {
      await ann.page.getByRole('button', { name }).click();
      await until(`the rows ${rows}`, async () => rows.test((await rowsInSight(ann.page)).join('\n')));
    }
    ann.trouble = ann.trouble.filter((each) => !each.startsWith('a request to file:'));
  });

  it('has its last rows in sight if an event was chosen before they had loaded', async () => {
    const ann = await visit(DESKTOP);
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await ann.page.route(/\/recordings\//, (route) => released.then(() => route.continue()));
    await ann.go(`/runs/${longRunId}`);
    await ann.page.getByRole('button', { name: 'Run ended' }).click();
    release();
    await until('the last row', async () => (await rowsInSight(ann.page)).includes('the end'));
  });
});

it('says at both sizes how many events it leaves out, finds one among them, and exports once for two clicks', async () => {
  const ann = await visit(DESKTOP);
  await ann.page.route(/\/replay\?/, async (route) => {
    const story = await (await route.fetch()).json();
    const { seq, at } = story.steps.at(-1);
    const more = Array.from({ length: 450 }, (_, index) => ({ seq: seq + 1 + index, at, text: `Filler ${index}` }));
    return route.fulfill({ json: { ...story, steps: [...story.steps, ...more] } });
  });
  await ann.go(`/runs/${runId}`);
  const rows = ann.page.locator('.timeline button');
  await ann.atEachSize(async () => {
    await ann.page.getByLabel('Position in the run').press('End');
    await rows.getByText(/25\d earlier events/).click();
    await rows.getByText(/^Show more of the 5\d earlier events/).waitFor();
    await ann.page.getByLabel('Filter the events').fill('OWNER allowed');
    expect(await rows.allInnerTexts()).toEqual([expect.stringContaining('Allowed by owner')]);
    await rows.click();
    await ann.page.getByLabel('Filter the events').fill('');
    await rows.getByText(/25\d later events/).waitFor();
  });

  const exports = [];
  ann.page.on('request', (request) => request.url().endsWith('/export') && exports.push(request));
  await Promise.all([ann.page.waitForEvent('download'), ann.button('Export').dblclick()]);
  await ann.button('Export').click({ trial: true });
  expect(exports).toHaveLength(1);
});
