import { prepare, write } from '../../test/launch.js';
import { hooksOffByAdministrator } from './settings.js';

const launchOf = (line) => prepare('codex', ['codex', ...line.split(' ')]);

it.each([
  ['exec go', true],
  ['-m exec -c a=b e resume --last', true],
  ['--profile=work review', true],
  ['-m exec', false],
  ['-i a.png review', false],
  ['resume exec', false],
  ['-- exec', false],
])('takes codex %s for headless: %s', async (line, headless) => {
  expect(await launchOf(line)).toMatchObject({ headless, gate: headless ? 'launch' : 'working' });
});

it.each(['--version', 'exec --help', 'login status', '-c a=b mcp list'])('leaves codex %s as it is', async (line) => {
  expect(await launchOf(line)).toMatchObject({ argv: ['codex', ...line.split(' ')], gate: undefined });
});

it.each([
  ['exec --disable hooks go', '--disable hooks. Remove that flag.'],
  ['--remote unix://', 'With --remote'],
  ['app-server', 'With app-server'],
  ['-c hooks.PreToolUse=[]', 'hooks.PreToolUse, which -c also sets'],
  ['-chooks={}', 'which -c also sets'],
])('says why codex %s has no gate', async (line, why) => {
  const { gate, warnings } = await launchOf(line);
  expect([gate, warnings[0]]).toEqual(['missing', expect.stringContaining(why)]);
});

it('gives way to a hook on the command line that the gate can do without', async () => {
  const { gate, argv } = await launchOf('-c hooks.SessionStart=[]');
  expect([gate, argv.filter((word) => /SessionStart|session_start/.test(word))]).toEqual([
    'working',
    ['hooks.SessionStart=[]'],
  ]);
});

it.each([
  ['0.100.0', false, 'missing'],
  ['0.133.0', false, 'idle'],
  ['0.177.3', true, 'idle'],
])('gives release %s only the flags that it knows', async (version, noDaemon, gate) => {
  write('package/package.json', { name: '@openai/codex', version });
  const launch = await prepare('codex', [write('package/bin/codex', '')]);
  expect([launch.argv.includes('--no-daemon'), launch.gate]).toEqual([noDaemon, gate]);
});

it.each([
  ['allow_managed_hooks_only = true', expect.stringContaining('"allow_managed_hooks_only = true" in /')],
  ['[features]\nhooks = false', expect.stringContaining('"hooks = false" in /')],
  ['# hooks = false\nplugin_hooks = false\nallow_managed_hooks_only = false', undefined],
])("reads an administrator's %j", async (text, why) => {
  expect(await hooksOffByAdministrator([write('requirements.toml', text)])).toEqual(why);
});
