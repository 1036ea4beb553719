import { join } from 'node:path';
import { until, useInstallation } from '../support/belay.js';
import { rowsInSight } from '../support/browser.js';
import { fakeClaude, RULES } from '../support/fake-claude.js';
import { connectAs } from '../support/mcp.js';
import { Project } from '../support/plans.js';
import { inTerminal } from '../support/terminal.js';
import { DEVICES, useVisitors } from './visitor.js';

const LONG_ID = 'test-the-checkout-against-the-staging-database';
const PLAN = {
  name: 'release',
  budget: { max_workers: 2 },
  tasks: [
    { id: 'fix', shell: 'printf "Go on? [y/N] "; read answer' },
    { id: 'lint', shell: 'echo nothing to mend' },
    { id: LONG_ID, shell: 'exit 3', depends_on: ['fix'] },
    { id: 'deploy', shell: 'true', depends_on: [LONG_ID, 'lint'] },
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

  // The second click comes as soon as the button has turned into its opposite.
  await ann.button('Pause plan').evaluate((button) => {
    new globalThis.MutationObserver((_, observer) => {
      if (!button.textContent.includes('Unpause')) return;
      observer.disconnect();
      button.click();
    }).observe(button, { childList: true, characterData: true, subtree: true });
  });
  await ann.press('Pause plan');
  await ann.sees('Paused');
  await ann.button('Unpause plan').click({ trial: true });
  expect(ann.posts).toEqual(['/api/session', `/api/runs/${runId}/pause`]);
  await user.api(`/api/prompts/${(await user.prompt(runId)).id}/answer`, { decision: 'allow' });
  await shows('Tasks now', 'succeeded succeeded queued queued');
  await ann.press('Unpause plan');
  await shows('Tasks as they ended', 'succeeded succeeded failed dependency_failed');
  await ann.sees('exit code 3');
  await ann.sees('partial');
  const isCut = (parts) => parts.some((part) => part.scrollWidth > part.clientWidth + 1);
  expect(await ann.page.locator('.graph li > :not(.after)').evaluateAll(isCut)).toBe(false);
  await ann.page.getByRole('link', { name: 'Output of lint' }).click();
  await until('its output', async () => (await rowsInSight(ann.page)).includes('nothing to mend'));
  expect(await ann.page.locator('figcaption').allInnerTexts()).toEqual(['Tasks as they ended', 'Tasks at this moment']);
  expect(await ann.barriers()).toEqual([]);

  await ann.page.getByRole('button', { name: 'Plan ended' }).click();
  await shows('Tasks at this moment', 'succeeded succeeded failed dependency_failed');
  await ann.page.getByRole('button', { name: 'Plan paused' }).click();
  await shows('Tasks at this moment', 'waiting succeeded queued queued');
  await ann.page.getByRole('slider').press('Home');
  await shows('Tasks at this moment', 'queued queued queued queued');
});

it.each(DEVICES)("shows a plan's verdicts, rounds and branch on a $device", async (device) => {
  const says = 'test $(wc -l < tries) = 2 && echo "VERDICT: APPROVE" || echo "VERDICT: REJECT"';
  const project = new Project(user, {
    branch: 'fix/tries',
    tasks: [
      { id: 'fix', shell: 'echo again >> tries; echo "<b>Mended</b>"' },
      { id: 'review', shell: says, review: true, send_back_to: 'fix', writes: false },
    ],
  });
  const ann = await visit(device, `/runs/${await project.start()}`);
  await ann.sees('Merge it: git merge fix/tries');
  await ann.sees('Branch fix/tries: 1 file changed, +2 -0');
  const words = ann.page.getByRole('list', { name: 'Last words' });
  await words.getByText('VERDICT: APPROVE').waitFor();
  expect(await words.innerText()).toMatch(
    /fix round 2\s+<b>Mended<\/b>\s+review\s+approved\s+round 2, sent fix back 1 of 2 times/i,
  );
  expect(await ann.barriers()).toEqual([]);
});

it("shows a task's model, calls and spend as they grow, on the terminal's board and in the graph", async () => {
  const project = new Project(user, [{ id: 'work', agent: 'worker', prompt: 'Work.', writes: true }]);
  const reply = { model: 'large', usage: { input_tokens: 100_000, output_tokens: 0 } };
  const steps = ['second', 'end'].flatMap((gate) => [reply, 'true', { waitFor: join(project.marks, gate) }]);
  const config = user.config({
    agents: [{ id: 'worker', command: fakeClaude(user, steps) }],
    policies: { rules: RULES },
    prices: [{ model: 'large', input: 3, output: 15, cache_read: 0.3 }],
  });
  // With telemetry of the user's own, Belay reads the transcript, which is all that the stand-in writes.
  project.env.OTEL_SERVICE_NAME = 'mine';
  const terminal = inTerminal(user, ['plan', 'run', project.file, '--yes', ...config], project);
  await terminal.shows('large, 1 call, 100,000 tokens, about $0.30');
  const ann = await visit(DEVICES[0], `/runs/${/Run (\w+), with/.exec(terminal.text())[1]}`);
  const graph = ann.page.getByRole('group', { name: 'Tasks now', exact: true });
  await graph.getByText('large · 1 call · 100,000 tokens, about $0.30').waitFor();

  project.open('second');
  await terminal.shows('large, 2 calls, 200,000 tokens, about $0.60');
  await graph.getByText('large · 2 calls · 200,000 tokens, about $0.60').waitFor();
  project.open('end');
  await terminal.exited;
});

it('leads from a submitted plan to the run of its submitter', async () => {
  const config = { agents: [{ id: 'helper', command: ['echo'] }], mcp: { plans: true, agents: ['helper'] } };
  const runId = await user.start(fakeClaude(user, [{ waitFor: 'never' }]), user.config(config));
  const tools = await connectAs(await user.agent(runId, ({ coverage }) => coverage === 'actions'));
  await tools.call('submit_plan', { name: 'survey', tasks: [{ id: 'ask', agent: 'helper', prompt: 'Look.' }] });
  await tools.close();
  const ann = await visit(DEVICES[0], '/runs');
  await ann.sees(`by claude of run ${runId}`);
  await ann.page.getByRole('listitem').filter({ hasText: 'Plan survey' }).getByRole('link').click();
  await ann.sees(`by the agent claude of run ${runId}, for owner`);
  expect(await ann.barriers()).toEqual([]);
  await ann.page.getByRole('link', { name: runId, exact: true }).click();
  await ann.page.getByRole('heading', { name: `Run ${runId}` }).waitFor();
  await user.json('end', runId);
});
