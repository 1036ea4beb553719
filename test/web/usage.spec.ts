import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Installation } from '../support/belay.js';
import { fakeClaude } from '../support/fake-claude.js';
import { DEVICES, useVisitors } from './visitor.js';

const user = new Installation();
const visit = useVisitors(user);
const usage = { input_tokens: 120_000, output_tokens: 30_000, cache_read_input_tokens: 1_000_000 };
let runId;

beforeAll(async () => {
  await user.up();
  const config = user.config({ prices: [{ model: 'large', input: 3, output: 15, cache_read: 0.3 }] });
  const steps = [{ model: 'large', usage }, { waitFor: 'go' }, { model: '<img src=x>', usage }, { waitFor: 'never' }];
  runId = await user.start(fakeClaude(user, steps), config, { env: { ...user.env, OTEL_SERVICE_NAME: 'mine' } });
});
afterAll(() => user.remove());

it.each(DEVICES)("shows a run's spend as it grows, and that of all runs, on a $device", async (device) => {
  const visitor = await visit(device, `/runs/${runId}`);
  const { page } = visitor;
  await page.getByRole('table', { name: 'Spend by agent' }).getByText('$1.11').waitFor();
  writeFileSync(join(user.cwd, 'go'), '');
  await page.getByRole('table', { name: 'Spend by agent' }).getByText('2,000,000').waitFor();
  await visitor.sees('The cost leaves out <img src=x>');
  expect(await visitor.barriers()).toEqual([]);

  await page.getByRole('link', { name: 'Statistics' }).click();
  await page.getByRole('img', { name: 'Estimated cost, as bars' }).locator('rect').waitFor();
  await page.getByRole('table', { name: 'Spend by model' }).getByText('no price').waitFor();
  expect(await visitor.barriers()).toEqual([]);
  await visitor.press('Run');
  await page.getByRole('table', { name: 'Spend by run' }).getByRole('link', { name: runId }).waitFor();
});
