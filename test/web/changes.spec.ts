import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { useInstallation } from '../support/belay.js';
import { bash, COMMITTED } from '../support/repository.js';
import { DESKTOP, DEVICES, useVisitors } from './visitor.js';

const MARKUP = '</script><img src=x onerror=alert(1)>';
const user = useInstallation({ shared: true });
const visit = useVisitors(user);
let runId;

beforeAll(async () => {
  bash(user.cwd, COMMITTED);
  const shell = `echo '${MARKUP}' >src/b.txt; echo A=hunter2 >.env; sed -i s/^7$/seven/ a.txt`;
  ({ runId } = await user.up(user.config({ agents: [{ id: 'editor', shell, cwd: user.cwd }] })));
  await user.ended(runId);
});

async function expectPatch(page) {
  const shown = page.locator('.changes');
  await shown.getByText(`+${MARKUP}`).waitFor();
  expect(await shown.innerText()).toMatch(/3 files changed, \+3 -2\s+\.env \+1 -0 left out.*\n-old\n/s);
  expect(await page.locator('main img').count()).toBe(0);
}

it.each(DEVICES)("shows a run's patch as text on a $device", async (device) => {
  const ann = await visit(device, `/runs/${runId}`);
  await expectPatch(ann.page);
  expect(await ann.barriers()).toEqual([]);
});

it('shows it on the page that needs no server', async () => {
  await user.json('replay', runId, '--html', '../run.html');
  const page = await (await visit(DESKTOP)).page.context().newPage();
  await page.goto(pathToFileURL(join(user.root, 'run.html')).href);
  await page.getByRole('button', { name: 'What changed' }).click();
  await page.locator('summary', { hasText: 'src/b.txt' }).click();
  await expectPatch(page);
});
