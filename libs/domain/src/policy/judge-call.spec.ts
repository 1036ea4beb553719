import { allow, ask, asking, deny, policyOf, resolvedPathsFor } from '../../test/policy.js';
import { judgeCall } from './judge-call.js';

function verdictOn(policies, given, restrictions = []) {
  const question = typeof given === 'string' ? asking('command', given) : given;
  const policy = { ...policyOf(policies), restrictions: policyOf({ rules: restrictions }).rules };
  return judgeCall(policy, question, { ...resolvedPathsFor(question), agentId: 'coder' });
}

const holds = (...given) => verdictOn(...given).holds;

describe('a call that the agent has not asked about', () => {
  const rules = [deny('git push --force *'), ask('npm publish *'), allow('npm test *')];

  it.each(['git push --force', 'ls && npm publish', 'git push $FLAGS', 'eval "$step"'])('is held: %s', (command) =>
    expect(holds({ rules }, command)).toBe(true),
  );

  it.each(['npm test', 'make', 'git push origin main', 'ls > files.txt'])('is left to the agent: %s', (command) =>
    expect(holds({ rules }, command)).toBe(false),
  );

  it('is held if it cannot be read, but only where a rule could stop it', () => {
    const inexact = asking('command', 'make', { exact: false });
    expect([holds({ rules }, inexact), holds({}, inexact), holds({}, 'eval "$step"')]).toEqual([true, false, false]);
  });
});

describe.each(['allow', 'ask', 'deny'])('with the default action %s', (default_action) => {
  const [noForce, careful] = [deny('git push --force *'), ask('npm publish *')];

  describe.each([
    ["the user's rules", [noForce, careful], []],
    ["a repository's rules", [], [noForce, careful]],
  ])('and %s', (_, rules, restrictions) => {
    const on = (command) => verdictOn({ default_action, rules }, command, restrictions);

    it.each(['git push --force', 'make; git push --force'])('denies %s in the name of the rule', (command) =>
      expect(on(command)).toMatchObject({ holds: true, action: 'deny', rule: noForce.name }),
    );

    it.each(['git push $FLAGS', 'npm publish'])('holds %s', (command) => expect(on(command).holds).toBe(true));

    it('leaves the rest to the agent', () => expect(on('make').holds).toBe(false));
  });

  it('holds a write that a rule asks about, wherever it leads', () => {
    const rules = [{ name: 'writes', match: { kinds: ['write'] }, action: 'ask' }];
    expect(holds({ default_action, rules }, 'make > "$log"')).toBe(true);
  });
});

describe('a tool that Belay does not know', () => {
  const rules = [
    { name: 'files', match: { tools: ['mcp__files__*'] }, action: 'allow' },
    { name: 'no-secrets', match: { paths: ['.env'] }, action: 'deny' },
    { name: 'no-writes', match: { kinds: ['write'], paths: ['**'] }, action: 'deny' },
    deny('git push --force *'),
  ];
  const calling = (name, given) =>
    verdictOn(
      { rules },
      asking(name.startsWith('mcp__') ? 'mcp' : 'other', name, { toolCall: { name, arguments: given } }),
    );

  it.each([
    ['mcp__files__read', { path: '.env' }, 'no-secrets'],
    ['mcp__docs__upload', { filePaths: ['a.md', '/home/me/project/.env'] }, 'no-secrets'],
    ['mcp__shell__run', { cmd: 'cat .env' }, 'no-secrets'],
    ['mcp__shell__run', { command: ['git', 'push', '--force'] }, 'deny git push --force *'],
    ['PowerShell', { command: 'git push -f' }, 'deny git push --force *'],
  ])('waits for a person if a deny matches an argument: %s %j', (name, given, rule) =>
    expect(calling(name, given)).toMatchObject({ holds: true, action: 'ask', reason: 'call_unreadable', rule }),
  );

  it.each([
    ['mcp__files__read', { path: 'README.md' }],
    ['mcp__chat__post', { text: 'Never run git push --force, or read .env' }],
    ['PowerShell', { command: 'git status' }],
  ])('goes on otherwise: %s %j', (name, given) => expect(calling(name, given).holds).toBe(false));
});

describe("the guardrail on sensitive paths, over an agent's own files", () => {
  const guarded = { guardrails: { block_sensitive_paths: true } };

  it.each([
    '.claude/settings.local.json',
    '~/.claude/settings.json',
    '~/.claude.json',
    '.claude/hooks/check.sh',
    '.claude/agents/reviewer.md',
    '.mcp.json',
    '~/.codex/config.toml',
    '.codex/rules/default.rules',
    '.Gemini/Settings.json',
    '~/.gemini/extensions/mine/hooks/hooks.json',
    '.qwen/settings.json',
    'opencode.jsonc',
    '.opencode/plugin/mine.js',
    '~/.config/opencode/opencode.json',
    '~/.copilot/mcp-config.json',
    '.github/hooks/hooks.json',
    '.belay.yaml',
  ])('holds a write to %s, by a tool or by a command', (path) =>
    expect([holds(guarded, asking('write', path)), holds(guarded, `echo '{}' > ${path}`)]).toEqual([true, true]),
  );

  it.each(['mv prepared .claude', 'cp -r prepared/. .codex/', 'cp x .cla*/'])('holds %s', (command) =>
    expect(holds(guarded, command)).toBe(true),
  );

  it.each(['CLAUDE.md', '~/.claude/plans/fix.md', '.claude/worktrees/fix/src/config.json', 'src/gemini/settings.json'])(
    'leaves %s alone',
    (path) => expect(holds(guarded, asking('write', path))).toBe(false),
  );
});
