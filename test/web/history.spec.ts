import { readFileSync } from 'node:fs';
import { useInstallation } from '../support/belay.js';
import { DESKTOP, DEVICES, launch, useVisitors } from './visitor.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const user = useInstallation({ shared: true });
const visit = useVisitors(user);
let runId;

beforeAll(async () => {
  const shell = `printf 'Show ${MARKUP}? [y/N] '; read answer; printf '\\033[2J\\033[Hshown\\n'`;
  ({ runId } = await user.up(user.config({ agents: [{ id: 'asker', shell }] })));
  await user.json('allow', (await user.prompt(runId)).id);
  await user.ended(runId);
  await launch(user, 'exec sleep 600', 'idler');
});

describe.each(DEVICES)('on a $device', (device) => {
  it('scrubs a verified replay, with its screen and its decisions together', async () => {
    const ann = await visit(device, '/runs');
    const current = () => ann.page.locator('.timeline [aria-current]').innerText();
    await ann.page.getByRole('link', { name: runId }).click();
    await ann.sees('Verified.');
    await ann.screenShows(/^shown$/);
    expect(await current()).toContain('Run ended');

    await ann.page.getByRole('button', { name: 'Waits for a person' }).click();
    expect(await ann.screenShows('Show')).toBe(`Show ${MARKUP}? [y/N]`);
    await ann.press('Previous event');
    expect(await current()).toContain(MARKUP);
    expect(await ann.page.locator('main img').count()).toBe(0);
    expect(await ann.barriers()).toEqual([]);

    const scrubber = ann.page.getByRole('slider');
    await scrubber.press('Home');
    await ann.screenShows(/^$/);
    await scrubber.press('End');
    await ann.screenShows(/^shown$/);
    await scrubber.press('Home');
    await ann.screenShows(/^$/);
    await ann.press('Play');
    await ann.screenShows(/^shown$/);
  });

  it('has no barrier on the lists and charts', async () => {
    const ann = await visit(device);
    const pages = {
      '/agents': 'Start a new run',
      '/runs': runId,
      '/deliveries': 'No uncertain write',
      '/statistics': 'Median wait',
    };
    await ann.sees('Nothing is waiting');
    for (const [path, text] of Object.entries(pages)) {
      await ann.go(path);
      await ann.sees(text);
      expect([path, await ann.barriers()]).toEqual([path, []]);
    }
  });
});

it('counts the decision in the table of its chart', async () => {
  const ann = await visit(DESKTOP, '/statistics');
  await ann.page.getByText('Show as a table').first().click();
  const rows = await ann.page.getByRole('table', { name: 'Decisions' }).locator('tbody tr').allInnerTexts();
  const counts = rows.map((row) => row.split('\t').slice(1).join());
  expect(counts.filter((row) => row !== '0,0,0,0,0')).toEqual(['0,1,0,0,0']);
});

it('exports a run that verifies, and keeps a chosen theme', async () => {
  const ann = await visit(DESKTOP, `/runs/${runId}`);
  const [download] = await Promise.all([ann.page.waitForEvent('download'), ann.press('Export')]);
  user.write('run.belay', readFileSync(await download.path()));
  expect((await user.json('verify', 'run.belay')).items).toMatchObject([{ ok: true, runId }]);

  const background = () => ann.page.evaluate('getComputedStyle(document.body).backgroundColor');
  const light = await background();
  await ann.press('Theme: system. Change to light');
  await ann.press('Theme: light. Change to dark');
  await ann.page.reload();
  await ann.button('Theme: dark. Change to system').waitFor();
  expect(await background()).not.toBe(light);
});
