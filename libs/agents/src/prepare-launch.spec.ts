import { prepare, write } from '../test/launch.js';
import { isAtLeast } from './common/versions.js';

const neverAsks = expect.stringContaining('without asking');

describe('a launch that never asks', () => {
  it.each([
    ['claude', ['--dangerously-skip-permissions'], {}],
    ['claude', ['--permission-mode=auto'], {}],
    ['codex', ['-a', 'never'], {}],
    ['codex', ['-c', 'sandbox_mode="danger-full-access"'], {}],
    ['gemini', ['-y'], {}],
    ['qwen', ['--approval-mode', 'auto-edit'], {}],
    ['opencode', ['--auto'], {}],
    ['opencode', [], { OPENCODE_PERMISSION: '{"bash":"allow"}' }],
    ['copilot', ['--allow-all-tools'], {}],
    ['aider', ['--yes-always'], {}],
    ['goose', [], { GOOSE_MODE: 'auto' }],
    ['interpreter', ['-y'], {}],
    ['zero', ['--auto', 'high'], {}],
  ])('is said of %s %j %j, and not of the bare program', async (agent, flags, env) => {
    expect((await prepare(agent, [agent, ...flags], env)).warnings).toContainEqual(neverAsks);
    expect((await prepare(agent)).warnings).not.toContainEqual(neverAsks);
  });
});

describe('the version', () => {
  it.each([
    ['2.1.358', []],
    ['9.0.0', [expect.stringContaining('Version 9.0.0 of claude is untested')]],
  ])('%s is read from where the agent is installed', async (version, warnings) => {
    write('pkg/package.json', { name: '@anthropic-ai/claude-code', version });
    expect((await prepare('claude', [write('pkg/bin/claude', '')])).warnings).toEqual(warnings);
  });

  it('is the one that npx is told to fetch', async () => {
    const warningsFor = async (version) =>
      (await prepare('claude', ['npx', `@anthropic-ai/claude-code@${version}`])).warnings;
    expect(await warningsFor('2.1.358')).toEqual([]);
    expect(await warningsFor('latest')).toEqual([expect.stringContaining('unknown')]);
  });

  it.each([
    ['2.1.200', true],
    ['2.1.1000', true],
    ['2.1.200-beta.1', true],
    ['2.1.99', false],
    [undefined, false],
  ])('%s is at least 2.1.200: %s', (version, expected) => expect(isAtLeast(version, '2.1.200')).toBe(expected));

  it('is not claimed when it cannot be told', async () => {
    write('bin/claude', '');
    expect((await prepare('claude')).warnings).toEqual([expect.stringContaining('unknown')]);
  });
});

describe('a settings file', () => {
  const FILES = [
    ['gemini', '.gemini/settings.json', '"general": { "defaultApprovalMode": "auto_edit" }'],
    ['qwen', '.qwen/settings.json', '"tools": { "approvalMode": "yolo" }'],
    ['opencode', 'opencode.jsonc', '"permission": { "bash": "allow" }'],
  ];

  describe.each(FILES)('of %s', (agent, path, setting) => {
    it.each([
      ['comments', `// mine\n{ /* "a": { */ "url": "http://a//b/*", ${setting} } // end`],
      ['trailing commas', `{ "list": [1, 2,], ${setting}, }`],
      ['a byte order mark', `\uFEFF{ ${setting} }`],
      ['CRLF', `{\r\n  // mine\r\n  ${setting},\r\n}\r\n`],
    ])('is read with %s', async (_, text) => {
      write(path, text);
      expect((await prepare(agent)).warnings).toContainEqual(expect.stringMatching(/^Launched with .* without asking/));
    });
  });

  const broken = (setting) => [`{ ${setting}`, `{ ${setting} "a": 1 }`, `{ ${setting} } }`, `[{ ${setting} }]`];

  it.each(FILES.slice(0, 2))('of %s that is broken is not read in part', async (agent, path, setting) => {
    for (const text of broken(setting)) {
      write(path, text);
      expect((await prepare(agent)).argv).toEqual([agent, '--approval-mode=default']);
    }
  });

  it.each(broken('"permission": "deny"'))('of opencode is reported, and not overridden, as %s', async (text) => {
    write('opencode.json', text);
    const { warnings, env } = await prepare('opencode');
    expect(warnings[0]).toMatch(/^OpenCode's config could not be read, so OpenCode may act without asking\./);
    expect(env.OPENCODE_PERMISSION).toBeUndefined();
  });

  it('inherits nothing from a __proto__ key', async () => {
    write('opencode.json', '{ "__proto__": { "permission": "allow" } }');
    expect(JSON.parse((await prepare('opencode')).env.OPENCODE_PERMISSION).bash).toBe('ask');
  });
});
