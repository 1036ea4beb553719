import { prepare, readJson, root, write } from '../../test/launch.js';

const settingsOf = ({ argv }) => readJson(argv[argv.indexOf('--settings') + 1]);

it('is made to ask, also behind a wrapper, unless the user chose a mode', async () => {
  const { argv } = await prepare('claude', ['npx', '-y', '@anthropic-ai/claude-code', 'fix it']);
  expect(argv).toEqual([
    'npx',
    '-y',
    '@anthropic-ai/claude-code',
    '--settings',
    expect.any(String),
    '--permission-mode',
    'manual',
    'fix it',
  ]);
  write('.claude/settings.json', { permissions: { defaultMode: 'plan' } });
  expect((await prepare('claude')).argv).not.toContain('--permission-mode');
});

it('gets no flags, and a warning, behind a script of another name', async () => {
  const launch = await prepare('claude', ['./start.sh']);
  expect(launch).toMatchObject({ argv: ['./start.sh'], channel: { kinds: [] } });
  expect(launch.warnings[0]).toContain('screen alone');
});

it("keeps the user's own settings file in force, with its paths where they were", async () => {
  const own = {
    model: 'mine',
    permissions: { deny: ['Read(/secret/**)', 'Read(//etc/**)'] },
    hooks: { Stop: ['mine'] },
  };
  const settings = settingsOf(await prepare('claude', ['claude', '--settings', write('conf/own.json', own)]));
  expect(settings).toMatchObject({
    ...own,
    permissions: { deny: [`Read(/${root}/conf/secret/**)`, 'Read(//etc/**)'] },
  });
});
