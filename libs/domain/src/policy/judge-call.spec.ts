import { allow, ask, asking, deny, policyOf, resolvedPathsFor } from '../../test/policy.js';
import { judgeCall } from './judge-call.js';

function holds(policies, given) {
  const question = typeof given === 'string' ? asking('command', given) : given;
  return judgeCall(policyOf(policies), question, { ...resolvedPathsFor(question), agentId: 'coder' }).holds;
}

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
