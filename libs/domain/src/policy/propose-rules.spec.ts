import { allow, ask, asking, policyOf, resolvedPathsFor } from '../../test/policy.js';
import { proposeRules } from './propose-rules.js';

const policy = policyOf({ rules: [allow('tail *'), ask('git push *')], guardrails: { block_sensitive_paths: true } });
const command = (pattern) => ({ commands: [pattern] });
const change = (glob) => ({ kinds: ['edit', 'write'], paths: [glob] });

function proposed(kind, subject, { sandboxed = false, ...more } = {}) {
  const question = asking(kind, subject, more);
  return proposeRules(policy, question, { ...resolvedPathsFor(question), agentId: 'a', sandboxed });
}

it.each([
  ['command', 'npm test 2>&1 | tail -5', [command('npm test')]],
  ['command', 'make && make install && make', [command('make'), command('make install')]],
  ['command', 'git commit -m "a; b"', [command("git commit -m 'a; b'")]],
  ['command', 'DATABASE_URL=test.db make', [command('DATABASE_URL=test.db make')]],
  ['command', 'python3 tools/seed.py', [command('python3 tools/seed.py')]],
  ['command', 'make > build.log', [command('make'), change('build.log')]],
  ['edit', '/home/me/project/app/[id]/{a,b}.ts', [change(String.raw`app/\[id\]/\{a,b\}.ts`)]],
  ['write', '../notes/*.md', [change(String.raw`/home/me/notes/\*.md`)]],
  ['read', 'README.md', [{ kinds: ['read'], paths: ['README.md'] }]],
  ['fetch', 'https://docs.example.com/a?b', [{ kinds: ['fetch'], hosts: ['docs.example.com:443'] }]],
  ['fetch', 'http://localhost:3000/', [{ kinds: ['fetch'], hosts: ['localhost:3000'] }]],
  ['network', 'example.com:443', [{ kinds: ['network'], hosts: ['example.com:443'] }]],
  ['mcp', 'mcp__docs__search', [{ tools: ['mcp__docs__search'] }]],
  ['confirm', 'Go on? [y/N]', [{ questions: ['Go on? [y/N]'] }]],
])('for the %s %j proposes %j', (kind, subject, expected) => {
  expect(proposed(kind, subject)).toEqual(expect.arrayContaining(expected));
  expect(proposed(kind, subject)).toHaveLength(expected.length);
});

it.each([
  ['command', 'make && git push'],
  ['command', 'cat .env'],
  ['command', "echo 'print(1)' | python3"],
  ['command', 'curl https://example.com/a.js | A=b node -'],
  ['command', 'rm *.log'],
  ['command', "find . -name '*.ts'"],
  ['command', 'rm "$FILE"'],
  ['command', 'psql <<EOF\nselect 1\nEOF'],
  ['command', `echo ${'a'.repeat(2000)}`],
  ['confirm', 'Remove *? [y/N]'],
  ['credential', 'Password:'],
  ['trust', '/home/me/project'],
])('proposes nothing for the %s %j', (kind, subject) => {
  expect(proposed(kind, subject)).toBeUndefined();
});

it('proposes nothing for what was not read exactly', () => {
  expect(proposed('command', 'make', { exact: false })).toBeUndefined();
});

it('keeps what was allowed to a confined agent to confined agents', () => {
  expect(proposed('command', 'make', { sandboxed: true })).toEqual([{ commands: ['make'], sandboxed: true }]);
});
