import { until, useInstallation } from '../support/belay.js';
import { DEVICES, useVisitors } from './visitor.js';

const PLAN = {
  name: 'release',
  budget: { max_workers: 2 },
  tasks: [
    { id: 'fix', shell: 'printf "Go on? [y/N] "; read answer' },
    { id: 'lint', shell: 'true' },
    { id: 'test', shell: 'exit 3', depends_on: ['fix'] },
    { id: 'deploy', shell: 'true', depends_on: ['test', 'lint'] },
  ].map((task) => ({ ...task, writes: false })),
};

const user = useInstallation({ shared: true });
const visit = useVisitors(user);
beforeAll(() => user.up());

it.each(DEVICES)("draws a plan's graph live and in replay, and pauses it, on a $device", async (device) => {
  const { cwd, env } = user;
  const { runId } = await user.api('/api/plans', {
    cwd,
    env,
    plan: { path: '/plan.json', text: JSON.stringify(PLAN) },
  });
  const ann = await visit(device, `/runs/${runId}`);
  const shows = (label, expected) => {
    const nodes = ann.page.getByRole('group', { name: label, exact: true }).getByRole('listitem');
    const states = () => nodes.evaluateAll((items) => items.map(({ dataset }) => dataset.status).join(' '));
    return until(`${label} to be ${expected}`, async () => (await states()) === expected);
  };
  await shows('Tasks now', 'waiting succeeded queued queued');
  expect(await ann.page.getByRole('group', { name: 'Tasks now', exact: true }).locator('path').count()).toBe(3);
  expect(await ann.barriers()).toEqual([]);

  await ann.press('Pause plan');
  await ann.sees('Paused');
  await user.api(`/api/prompts/${(await user.prompt(runId)).id}/answer`, { decision: 'allow' });
  await shows('Tasks now', 'succeeded succeeded queued queued');
  await ann.press('Unpause plan');
  await shows('Tasks as they ended', 'succeeded succeeded failed dependency_failed');
  await ann.sees('exit code 3');
  await ann.sees('partial');

  await ann.page.getByRole('button', { name: 'Plan ended' }).click();
  await shows('Tasks at this moment', 'succeeded succeeded failed dependency_failed');
  await ann.page.getByRole('button', { name: 'Plan paused' }).click();
  await shows('Tasks at this moment', 'waiting succeeded queued queued');
  await ann.page.getByRole('slider').press('Home');
  await shows('Tasks at this moment', 'queued queued queued queued');
});
