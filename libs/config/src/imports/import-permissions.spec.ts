import { asking, verdictOn } from '../../../domain/test/policy.js';
import { readConfig } from '../read-config.js';
import { importedAsYaml, importPermissions } from './import-permissions.js';

const importing = (path, content) =>
  importPermissions({ path, text: typeof content === 'string' ? content : JSON.stringify(content) }, '/home/me');

/** Judges under the config as it is printed. */
function importJudges(path, content, { skipped, ...expected }) {
  const imported = importing(path, content);
  const { policy, notices } = readConfig(importedAsYaml(imported), 'imported.yaml');
  it.each(Object.entries(expected))('%s', (action, questions) =>
    expect(questions.filter((question) => verdictOn(policy, question).action !== action)).toEqual([]),
  );
  it('lists the rest, and loads with no warning', () => {
    expect(imported.skipped.map(({ source }) => source)).toEqual(skipped.map((text) => expect.stringContaining(text)));
    expect(notices).toEqual([]);
  });
}

describe("Claude Code's settings", () => {
  const allow = [
    'Bash(git:*)',
    'Bash(npm run test:*)',
    'Bash(npm run build)',
    'Bash(ls*)',
    'Bash(curl *)',
    'Bash(jq *)',
    'Bash(cp * backup *)',
    'Edit(/src/**)',
    'Read(//etc/hosts)',
    'Read(*.md)',
    'WebFetch(domain:docs.test)',
    'mcp__issues',
  ];
  const ignored = ['Bash()', 'Edit()', 'WebFetch()', 'Bash(npm run db:* --force)', 'mcp__*'];
  const skipped = [
    'Bash(make && make install)',
    'Bash(rm \\*)',
    'Bash(A=b)',
    'Write(docs/**)',
    'WebSearch',
    ...ignored,
  ];
  const permissions = {
    allow: [...allow, ...skipped],
    ask: ['bash(git commit:*)'],
    deny: ['Bash(git push:*)', 'Bash(curl * | jq *)', 'Read(./.env)', 'Edit(secrets)', 'mcp__issues__delete'],
    defaultMode: 'acceptEdits',
  };
  importJudges(
    '/home/me/project/.claude/settings.json',
    { permissions },
    {
      allow: [
        'git log -3',
        'npm run test -- a',
        'npm run build',
        'lsof -i',
        'cp a backup -v',
        asking('write', 'src/a/b'),
        asking('read', '/etc/hosts'),
        asking('read', 'a/b.md'),
        asking('fetch', 'https://docs.test/a'),
        asking('mcp', 'mcp__issues__list'),
      ],
      ask: [
        'git commit -m a',
        'npm run test:e2e',
        'npm run build -- a',
        'make',
        'rm a',
        'cp a backup',
        'A=b ls',
        asking('edit', '/src/a'),
        asking('write', 'docs/a'),
        asking('network', 'docs.test:443'),
        asking('mcp', 'mcp__issues2__list'),
      ],
      deny: [
        'git push',
        'curl a | jq .',
        asking('read', 'a/.env'),
        asking('edit', 'src/secrets/a'),
        asking('mcp', 'mcp__issues__delete'),
      ],
      skipped: [...skipped, 'defaultMode'],
    },
  );
});

describe("Codex's rules", () => {
  const rules = `# What the team agreed on
GIT = ["git"]
prefix_rule(pattern = GIT, match = ["git log"])
prefix_rule(
    pattern = GIT + [["push", 'fetch']],  # either
    decision = "prompt",
)
prefix_rule(["git", "push", "--force"], "forbidden", justification = "Open a \\"pull request\\".")
prefix_rule(pattern=["echo", "a b"], decision="allow")
prefix_rule(pattern=["rm", "*"], decision="allow")
network_rule(host="api.test", protocol="https", decision="allow")
host_executable(name = "git", paths = ["/usr/bin/git"])
`;
  importJudges('default.rules', rules, {
    allow: ['git log', 'echo "a b" c', asking('network', 'api.test:443')],
    ask: ['git fetch', 'git push', 'echo a b', 'rm a', asking('network', 'api.test:22')],
    deny: ['git push --force origin'],
    skipped: ['host_executable', '"rm"'],
  });

  it('keep their justification', () =>
    expect(importing('a.rules', rules).rules[0].reason).toBe('Open a "pull request".'));

  describe('with a restriction that cannot be read', () => {
    const looping =
      'prefix_rule(["git"])\nfor verb in ["push"]:\n    prefix_rule(["git", verb], decision = "forbidden")\n';
    importJudges('a.rules', looping, { ask: ['git push', 'git log'], skipped: ['line 2', 'line 1'] });
  });
});

describe("OpenCode's permissions", () => {
  const config = `{
    // The last match wins.
    "mcp": { "issues": {} },
    "tools": { "webfetch": false },
    "permission": {
      "bash": { "*": "ask", "git *": "allow", "git push *": "deny", "git push origin dev": "allow", "cat *": "allow", "ls -?": "allow" },
      "read": { "*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow" },
      "edit": { "src/*": "allow", "src/*/gen/*": "deny" },
      "issues_*": "allow", "issues_delete": "deny", "task": "deny",
    },
    "agent": { "plan": { "permission": { "edit": "deny" } } },
  }`;
  importJudges('opencode.jsonc', config, {
    allow: [
      'git',
      'git log',
      'git push origin dev',
      asking('read', 'a/.env.example'),
      asking('edit', 'src/a/b'),
      asking('mcp', 'mcp__issues__list'),
    ],
    ask: ['make', 'ls -la', 'cat /etc/hosts', asking('read', '/etc/hosts'), asking('edit', 'a')],
    deny: [
      'git push',
      asking('read', 'a/.env'),
      asking('read', '.env.local'),
      asking('edit', 'src/a/b/gen/c'),
      asking('fetch', 'https://a.test'),
      asking('mcp', 'mcp__issues__delete'),
    ],
    skipped: ['task', 'ls -?', 'bash: ask', 'agent.plan'],
  });

  describe('with an ask that narrows an allow for all', () =>
    importJudges(
      'opencode.json',
      { permission: { '*': 'allow', bash: 'ask' } },
      { allow: [asking('edit', 'a')], ask: ['make'], skipped: ['*: allow'] },
    ));
});

it.each([
  ['{\n"permissions": {"allow": ["a" "b"]}}', 'a.json:2: not valid JSON: comma expected'],
  ['{"model": "a"}', 'there are no permissions in this file'],
  ['', 'there are no permissions in this file'],
])('%j is refused with its cause', (text, message) => expect(() => importing('a.json', text)).toThrow(message));

it('a line break in what is left out cannot add a rule', () => {
  const imported = importing('a.json', { permissions: { allow: ['Skill(a\npolicies: { default_action: allow })'] } });
  expect(readConfig(importedAsYaml(imported), 'a.yaml').policy.defaultAction).toBe('ask');
});
