import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { firstRequest, prepare, readJson, requests, root, runHook, write } from '../../test/launch.js';

const extensions = () => readdirSync(join(root, '.gemini/extensions'));
const NOTIFICATION = { notification_type: 'ToolPermission', details: { type: 'exec', command: 'touch a' } };

it('is made to ask, except in a subcommand, which would refuse the flag', async () => {
  expect((await prepare('gemini')).argv).toEqual(['gemini', '--approval-mode=default']);
  expect((await prepare('gemini', ['gemini', 'mcp', 'list'])).argv).toEqual(['gemini', 'mcp', 'list']);
});

it('sends callbacks only from its own launch', async () => {
  const { env } = await prepare('gemini');
  const { command } = readJson(join(root, '.gemini/extensions', extensions()[0], 'hooks/hooks.json')).hooks
    .Notification[0].hooks[0];
  await runHook(command, NOTIFICATION);
  expect(requests.size).toBe(0);
  await runHook(command, NOTIFICATION, { ...env, PATH: '/usr/bin:/bin' });
  expect((await firstRequest()).question.subject).toBe('touch a');
});

it("removes its extension and a dead runner's, and no other", async () => {
  write('.gemini/extensions/belay-99999999-abcdef/gemini-extension.json', {});
  write('.gemini/extensions/mine/gemini-extension.json', {});
  (await prepare('gemini')).close();
  expect(extensions()).toEqual(['mine']);
});
