import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { until, useInstallation } from '../support/belay.js';
import { launchBrowser } from '../support/browser.js';

const MARKUP = '</script><img src=x onerror=alert(1)><!-- head -->';
const user = useInstallation();
let browser;
beforeAll(async () => (browser = await launchBrowser()));
afterAll(() => browser.close());

it('moves the terminals and the decisions together, from one file, with markup shown as text', async () => {
  const agents = [
    { id: 'asker', shell: `printf 'Show ${MARKUP}? [y/N] '; read answer; printf '\\033[2J\\033[Hshown\\n'; : > done` },
    { id: 'other', shell: 'echo early; : > ready; until [ -e done ]; do sleep 0.05; done; echo late' },
  ];
  agents[0].shell = `until [ -e ready ]; do sleep 0.05; done; sleep 0.1; ${agents[0].shell}`;
  const { runId } = await user.up(user.config({ agents }));
  await user.json('allow', (await user.prompt(runId)).id);
  await user.ended(runId);
  await user.json('replay', runId, '--html', 'run.html');

  // A terminal is painted only while it is in view.
  const page = await browser.newPage({ viewport: { width: 1400, height: 1600 } });
  const trouble = [];
  for (const kind of ['dialog', 'pageerror', 'console'])
    page.on(kind, (what) => trouble.push(`${kind}: ${what.text?.() ?? what}`));
  await page.goto(pathToFileURL(join(user.cwd, 'run.html')).href);
  page.on('request', (request) => trouble.push(request.url()));
  const screens = async () =>
    (await page.locator('.xterm-rows').allInnerTexts()).map((text) => text.replaceAll(/\s+/g, ' ').trim());
  const shows = (...wanted) => until(`the screens ${wanted}`, async () => `${await screens()}` === `${wanted}`);

  await page.getByRole('slider').press('End');
  await shows('shown', 'early late');
  expect(await page.locator('[aria-current]').innerText()).toContain('Run ended');

  await page.getByRole('button', { name: 'Waits for a person' }).click();
  await shows(`Show ${MARKUP}? [y/N]`, 'early');
  expect(await page.locator('.status').allInnerTexts()).toEqual(['waiting', 'running']);
  expect(await page.locator('h2 small').allInnerTexts()).toEqual(Array(2).fill('coverage: screen only'));
  await page.getByRole('button', { name: 'Previous event' }).click();
  expect(await page.locator('[aria-current]').innerText()).toContain(MARKUP);

  await page.getByRole('button', { name: 'Play' }).click();
  await shows('shown', 'early late');
  expect([await page.locator('img').count(), trouble]).toEqual([0, []]);
});

it('shows no screen after the last frame of a recording that reached its cap', async () => {
  await user.up();
  const runId = await user.script('seq 400000', user.config({ recording: { max_file_size_mb: 1 } }));
  await user.ended(runId);
  await user.json('replay', runId, '--html', 'run.html');
  const page = await browser.newPage();
  await page.goto(pathToFileURL(join(user.cwd, 'run.html')).href);
  await page.getByRole('slider').press('End');
  await page.getByText('no screen: its recording had reached its size cap').waitFor();
  expect((await page.locator('.xterm-rows').innerText()).trim()).toBe('');
});
