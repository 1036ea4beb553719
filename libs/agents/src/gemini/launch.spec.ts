import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepare, root, write } from '../../test/launch.js';

const extensions = () => readdirSync(join(root, '.gemini/extensions'));
const launch = (...args) => prepare('gemini', ['gemini', ...args]);
const warningsOf = ({ warnings }) => warnings.filter((warning) => !warning.startsWith('The version'));
const policies = ({ argv }) => argv.flatMap((word) => /^--policy=(.*)/.exec(word)?.[1] ?? []);
const offered = (prepared) => {
  const file = policies(prepared).find((path) => path.endsWith('offer.toml'));
  return file ? JSON.parse(/toolName = (.*)/.exec(readFileSync(file, 'utf8'))[1]) : [];
};

it('is made to ask', async () => {
  expect(await launch()).toMatchObject({ argv: ['gemini', '--approval-mode=default'], gate: 'idle' });
});

it.each([['mcp', 'list'], ['-d', 'extensions', 'list'], ['--version'], ['-h']])(
  'leaves %j as it is',
  async (...args) => {
    expect(await launch(...args)).toMatchObject({ argv: ['gemini', ...args], gate: undefined });
    expect(existsSync(join(root, '.gemini'))).toBe(false);
  },
);

it.each([
  [['-p', 'mcp'], true],
  [['--prompt=Go'], true],
  [['-yp', 'Go'], true],
  [['--prompt-interactive', 'hooks'], false],
  [['auth'], false],
  [['--version', 'false'], false],
])('gates %j, for which headless is %s', async (args, headless) => {
  expect(await launch(...args)).toMatchObject({ headless, gate: headless ? 'launch' : 'idle' });
});

it("removes its extension and a dead runner's, and no other", async () => {
  write('.gemini/extensions/belay-99999999-abcdef/gemini-extension.json', {});
  write('.gemini/extensions/mine/gemini-extension.json', {});
  (await launch()).close();
  expect(extensions()).toEqual(['mine']);
});

it('adds its extension to those that the user names', async () => {
  const { argv } = await launch('-e', 'mine', '--', 'Go');
  expect(argv.slice(2)).toEqual(['-e', 'mine', `--extensions=${extensions()[0]}`, '--', 'Go']);
});

describe('a launch whose hooks would not run', () => {
  const OFF = { hooksConfig: { enabled: false } };
  const inProject = (args = [], env = {}) => {
    const system = { GEMINI_CLI_SYSTEM_SETTINGS_PATH: join(root, 'system/settings.json') };
    return prepare('gemini', ['gemini', '-p', 'Go', ...args], { ...system, ...env }, { cwd: join(root, 'project') });
  };
  const expectMissing = (prepared, cause) => {
    expect([prepared.gate, warningsOf(prepared)]).toEqual(['missing', [expect.stringContaining(cause)]]);
    expect(policies(prepared)).toEqual([]);
  };

  it.each([
    ['.gemini/settings.json', OFF],
    ['project/.gemini/settings.json', OFF],
    ['system/settings.json', OFF],
    ['system/system-defaults.json', OFF],
    ['.gemini/settings.json', { security: { allowedExtensions: ['^https://github'] } }],
    ['project/.gemini/settings.json', { tools: { sandbox: 'docker' } }],
    ['.gemini/settings.json', { tools: { sandbox: { enabled: true } } }],
  ])('names %s with %j, and offers no tool', async (file, settings) => {
    const path = write(file, settings);
    expectMissing(await inProject(), path);
  });

  it.each([
    [['-s'], {}, '--sandbox'],
    [[], { GEMINI_SANDBOX: 'podman' }, 'GEMINI_SANDBOX'],
    [['--acp'], {}, '--adapter acp'],
  ])('names the cause in %j %j', async (args, env, cause) => expectMissing(await inProject(args, env), cause));

  it('is not one whose setting is outranked', async () => {
    write('.gemini/settings.json', { ...OFF, tools: { sandbox: true } });
    write('system/settings.json', { hooksConfig: { enabled: true } });
    expect((await inProject([], { GEMINI_SANDBOX: 'false' })).gate).toBe('launch');
  });
});

describe('a headless launch', () => {
  const EDITS = ['write_file', 'replace'];

  it("names its rule after the user's, whose folder the flag would turn off", async () => {
    const ours = expect.stringMatching(/offer\.toml$/);
    expect(policies(await launch('-p', 'Go'))).toEqual([join(root, '.gemini/policies'), ours]);
    expect(policies(await launch('-p', 'Go', '--policy=mine.toml'))).toEqual(['mine.toml', ours]);
  });

  it.each([
    [[], ['run_shell_command', ...EDITS, 'web_fetch']],
    [['--allowed-tools=ShellTool(git),web_fetch'], EDITS],
    [['--approval-mode=auto_edit'], ['run_shell_command']],
    [['--approval-mode=plan'], []],
    [['--yolo'], []],
  ])('with %j is offered %j', async (args, tools) => {
    expect(offered(await launch('-p', 'Go', ...args))).toEqual(tools);
  });

  it.each([
    ['extensions/strict/policies/a.toml', 'decision = "deny"'],
    ['policies/a.toml', 'decision = "allow"'],
    ['policies/a.toml', `decision = "deny"\nargsPattern = '"dir_path":"vault"'`],
  ])('is not offered a tool for which %s has %j', async (file, rest) => {
    write(`.gemini/${file}`, `[[rule]]\ntoolName = "run_shell_command"\n${rest}\n`);
    expect(offered(await launch('-p', 'Go'))).toEqual([...EDITS, 'web_fetch']);
  });

  it("is offered nothing where the flag would turn off the user's policyPaths", async () => {
    write('.gemini/settings.json', { policyPaths: ['$HOME/rules'] });
    const prepared = await launch('-p', 'Go');
    expect([policies(prepared), warningsOf(prepared)]).toEqual([[], [expect.stringContaining('with --policy')]]);
  });
});
