import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { until, useInstallation } from '../support/belay.js';
import { startAnthropicModel } from '../support/models/anthropic.js';
import { prepareClaude } from '../support/real-agent.js';
import { DESKTOP, useVisitors } from './visitor.js';

const MCP_SERVER = {
  command: process.execPath,
  args: [fileURLToPath(new URL('../policy/mcp-server.js', import.meta.url))],
};
const user = useInstallation();
const visit = useVisitors(user);
let model, claude;
afterEach(async () => {
  await model.close();
  claude.remove();
});

it('shows all of a long command or tool call before it can be allowed, even what the journal lacks', async () => {
  const words = (count) => 'word '.repeat(count);
  const connect = (query) => ({ tool: { name: 'mcp__db__connect', input: { query } } });
  model = await startAnthropicModel([
    { shell: `touch long; echo ${words(500)}the-end` },
    connect(`${words(100)}last-word`),
    connect(`${words(300)}past-the-journal`),
    { shell: `touch longest; echo ${words(4000)}very-end` },
    { say: 'Done.' },
  ]);
  claude = prepareClaude(model);
  await user.up();
  const argv = [...claude.argv, '--mcp-config', JSON.stringify({ mcpServers: { db: MCP_SERVER } })];
  const runId = await user.start(argv, [], claude);
  const ann = await visit(DESKTOP);
  await ann.page.route('**/api/prompts/*', (route) => route.abort());
  await user.agent(runId, ({ activity }) => activity === 'idle');
  await user.json('send', 'claude', 'Please begin.');

  const allowIsLocked = async () => {
    await ann.button('Deny').click({ trial: true });
    return ann.button('Allow').isDisabled();
  };
  await ann.sees('could not be fetched');
  await ann.atEachSize(async () => expect(await allowIsLocked()).toBe(true));
  await ann.page.unrouteAll();
  // The card fetches the request again by itself, which may remove the button before it is clicked.
  await ann.button('Try again').evaluateAll((buttons) => buttons.forEach((button) => button.click()));
  await ann.press('Allow', ann.card('the-end'));
  await until('the command', () => existsSync(join(claude.cwd, 'long')));

  await ann.press('Allow', ann.card('last-word'));
  await ann.sees('past-the-journal');
  await ann.checkEachSize();
  expect(readFileSync(join(claude.cwd, 'connected.json'), 'utf8')).toContain('last-word');
  await ann.press('Allow', ann.card('past-the-journal'));

  const { id, cut } = await user.prompt(runId, ({ kind }) => kind === 'command');
  expect(readFileSync(join(claude.cwd, 'connected.json'), 'utf8')).toContain('past-the-journal');
  const unread = [await user.json('allow', id), await user.json('allow', id, '--read', 'made-up')];
  expect([cut, ...unread.map(({ error }) => error)]).toEqual([true, 'request_cut', 'request_cut']);
  const [, receipt] = /very-end[^]*--read (\w+)/.exec((await user.belay(['prompts', id])).stdout);
  expect((await user.json('allow', id, '--read', receipt)).items).toMatchObject([{ outcome: 'applied' }]);
  await until('the longest command', () => existsSync(join(claude.cwd, 'longest')));
});

it("shows a write's content and an edit's diff, redacted, and journals neither", async () => {
  const secret = 'sk-ant-api03-Zp3Yh6Bc1Jd5Qs0FvK8q2LmZ7xTn4Rw9';
  const content = [
    `key = "${secret}"`,
    ...Array.from({ length: 70 }, (_, at) => `<b>line ${at}</b>`),
    'retries = 1',
    '',
  ].join('\n');
  const script = [];
  model = await startAnthropicModel(script);
  claude = prepareClaude(model);
  const path = join(claude.cwd, 'settings.toml');
  const input = { file_path: path, old_string: '69</b>\nretries = 1', new_string: '69</b>\nretries = 5' };
  script.push({ write: { path, content } }, { tool: { name: 'Edit', input } }, { say: 'Done.' });
  await user.up();
  // The write is asked in the agent's own dialog, and the edit is held before there is one.
  const rules = [{ name: 'edits', match: { kinds: ['edit'] }, action: 'ask' }];
  const runId = await user.start(claude.argv, user.config({ policies: { rules } }), claude);
  const ann = await visit(DESKTOP);
  await user.agent(runId, ({ activity }) => activity === 'idle');
  await user.json('send', 'claude', 'Please begin.');

  const changes = (visitor, text) => visitor.page.getByRole('group', { name: 'Changes' }).filter({ hasText: text });
  expect(await changes(ann, 'line 0').innerText()).toContain(
    content.replace(secret, '[REDACTED]').trim().replace(/^/gm, '+'),
  );
  await ann.checkEachSize();
  await ann.press('Allow');
  expect(await changes(ann, 'retries = 5').innerText()).toBe(' 69</b>\n-retries = 1\n+retries = 5');
  await ann.checkEachSize();
  await ann.page.setViewportSize(DESKTOP.viewport);
  await ann.press('Allow');
  await until('the edit', () => readFileSync(path, 'utf8').includes('retries = 5'));
  expect(JSON.stringify(await user.api(`/api/runs/${runId}/events`))).not.toMatch(/retries|line 69/);
});
