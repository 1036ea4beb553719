import { prepare, write } from '../../test/launch.js';

const added = async () => JSON.parse((await prepare('opencode')).env.OPENCODE_PERMISSION);

it('is made to ask for what its config is silent on', async () => {
  write('.config/opencode/opencode.jsonc', '{ // mine\n "mcp": { "notes": { "url": "http://a//b" } }, }');
  write('opencode.json', { permission: { edit: 'deny' } });
  expect(await added()).toEqual({ bash: 'ask', webfetch: 'ask', 'notes_*': 'ask' });
});

it('never has a blanket deny turned into an ask', async () => {
  write('.config/opencode/opencode.json', { permission: 'deny' });
  expect(await added()).toEqual({});
});

it('never has a tool that is turned off turned on again', async () => {
  write('opencode.json', { tools: { bash: false, write: false, webfetch: true } });
  expect(await added()).toEqual({ webfetch: 'ask' });
});

it('serves its API on loopback, behind a password that is in no argument', async () => {
  const { argv, env } = await prepare('opencode');
  expect(argv).toContain('--hostname=127.0.0.1');
  expect(env.OPENCODE_SERVER_PASSWORD).toHaveLength(48);
  expect(argv.join(' ')).not.toContain(env.OPENCODE_SERVER_PASSWORD);
});

it('has no exact command when it serves where the user said, since nothing then confirms the screen', async () => {
  expect((await prepare('opencode', ['opencode', '--port', '4096'])).channel).toEqual({
    kinds: [],
    confirmsCommands: true,
  });
});
