import { CommandLine } from '../common/command-line.js';
import { whyHooksAreOff } from './hooks-off.js';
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
    'default',
    'fix it',
  ]);
  write('.claude/settings.json', { permissions: { defaultMode: 'plan' } });
  expect((await prepare('claude')).argv).not.toContain('--permission-mode');
});

it.each([
  { stallSeconds: 30, env: {}, retries: '5' },
  { stallSeconds: 180, env: {}, retries: '9' },
  { stallSeconds: 600, env: {}, retries: undefined },
  { stallSeconds: 30, env: { CLAUDE_CODE_MAX_RETRIES: '20' }, retries: '20' },
  { stallSeconds: 30, env: { CLAUDE_CODE_RETRY_WATCHDOG: '1' }, retries: undefined },
  { stallSeconds: undefined, env: {}, retries: undefined },
])(
  'has its retries set to $retries with $stallSeconds s to a stall and $env',
  async ({ stallSeconds, env, retries }) => {
    const task = stallSeconds && { prompt: 'Work.', model: null, grants: [], stallMs: stallSeconds * 1000 };
    expect((await prepare('claude', ['claude'], env, { task })).env.CLAUDE_CODE_MAX_RETRIES).toBe(retries);
  },
);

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

it.each([
  ['2.1.199', 'default', undefined],
  ['2.1.200', 'manual', undefined],
  ['2.1.358', 'manual', 'block'],
])('gets only flags and keys that version %s knows', async (version, mode, onFailure) => {
  write('pkg/package.json', { name: '@anthropic-ai/claude-code', version });
  const launch = await prepare('claude', [write('pkg/bin/claude', '')]);
  expect([launch.argv.at(-1), settingsOf(launch).hooks.PreToolUse[0].hooks[0].onFailure]).toEqual([mode, onFailure]);
});

it.each([
  ['http', 'nothing is in the way', {}],
  ['command', 'it has a terminal interface', { flags: [] }],
  ['command', 'it is older', { version: '2.1.357' }],
  ['command', 'it has a proxy', { env: { https_proxy: 'http://proxy.test' } }],
  ['command', 'its project limits such hooks', { project: { allowedHttpHookUrls: [] } }],
  ['command', 'its own sandbox is on', { project: { sandbox: { enabled: true } } }],
])(
  'reports calls by a hook of type %s if %s',
  async (type, _, { version = '2.1.358', flags = ['-p'], env, project }) => {
    write('pkg/package.json', { name: '@anthropic-ai/claude-code', version });
    write('work/.claude/settings.local.json', project ?? {});
    const launch = await prepare('claude', [write('pkg/bin/claude', ''), ...flags], env, { cwd: `${root}/work` });
    expect(settingsOf(launch).hooks.PreToolUse[0].hooks).toMatchObject([{ type, onFailure: 'block' }]);
  },
);

it.each([['--version'], ['mcp', 'list']])('is left as it is for %s, which needs no gate', async (...args) => {
  const argv = ['claude', ...args];
  expect(await prepare('claude', argv, {}, { requireGate: true })).toMatchObject({ argv, gate: undefined });
});

it.each([['config'], ['-p', '--append-system-prompt', '-v', 'Go on.']])(
  'has its gate for %s, which starts a session',
  async (...args) => expect((await prepare('claude', ['claude', ...args])).gate).toMatch(/^(?:idle|launch)$/),
);

it.each([
  [['-cp', 'Go on.'], true],
  [['--print'], true],
  [['-c', '--', '-p'], false],
  [['--permission-mode=plan'], false],
])('with %j is headless: %s', async (args, headless) =>
  expect(await prepare('claude', ['claude', ...args])).toMatchObject({ headless }),
);

describe('with its hooks off', () => {
  it.each([
    ['--bare', ['--bare'], {}, {}],
    ['--safe-mode', ['--safe-mode'], {}, {}],
    ['--bg', ['--bg'], {}, {}],
    ['CLAUDE_CODE_SIMPLE', [], { CLAUDE_CODE_SIMPLE: '1' }, {}],
    ['CLAUDE_CODE_SAFE_MODE', [], {}, { env: { CLAUDE_CODE_SAFE_MODE: 'true' } }],
    ['disableAllHooks', [], {}, { disableAllHooks: true }],
  ])('by %s is warned of, or refused if the policy requires the gate', async (cause, flags, env, settings) => {
    write('.claude/settings.json', settings);
    const launch = await prepare('claude', ['claude', ...flags], env);
    expect([launch.gate, launch.coverage, launch.warnings[0]]).toEqual([
      'missing',
      'screen',
      expect.stringContaining(cause),
    ]);
    await expect(prepare('claude', ['claude', ...flags], env, { requireGate: true })).rejects.toThrow(cause);
  });

  it('by managed settings goes by the last of their files', async () => {
    const why = () => whyHooksAreOff(CommandLine.of(['claude'], 'claude'), {}, [], root);
    write('managed-settings.json', { allowManagedHooksOnly: true });
    expect(await why()).toContain('allowManagedHooksOnly');
    write('managed-settings.d/10-team.json', { allowManagedHooksOnly: false });
    expect(await why()).toBeUndefined();
  });
});
