import { displayLine, displayText } from '#domain/redaction/display';
import { Redactor } from '#domain/redaction/redactor';
import { showQuestion } from '#domain/redaction/show-question';
import { TerminalRedactor } from '#domain/redaction/terminal-redactor';
import { allow, asking, deny, judges, policyOf, verdictOn } from '../../libs/domain/test/policy.js';

// Faults that users have reported against other tools that approve an agent's commands.

describe('checking only the first command of a chain', () => {
  judges(
    { rules: [allow('ls *'), deny('touch *')] },
    { deny: [' && ', '; ', ' | ', ' & ', '\n'].map((joint) => `ls .${joint}touch a`) },
  );
});

describe("letting a substitution inherit the outer command's allow", () => {
  judges(
    { rules: [allow('echo *')] },
    { ask: ['echo "$(touch a)"', 'echo `touch a`', 'echo <(touch a)'], allow: ["echo '$(touch a)'"] },
  );
});

describe('dropping an assignment along with the code in it', () => {
  judges({ rules: [allow('pwd', 'ls')] }, { ask: ['A=$(touch a) pwd', 'CI=$(touch a) pwd', 'PATH=./bin ls'] });
});

describe('letting an assignment dodge a deny', () => {
  judges({ rules: [deny('touch *'), allow('*')] }, { deny: ['LANG=C touch a'] });
});

describe('letting a wrapper or another spelling hide a program', () => {
  judges(
    { rules: [deny('touch *'), allow('env *', 'timeout *')] },
    {
      deny: [
        'env touch a',
        'timeout 2 nice touch a',
        "sh -c 'touch a'",
        'echo a | xargs touch',
        '/usr/bin/touch a',
        't"ou"ch a',
      ],
    },
  );
});

describe('not checking where a redirect writes', () => {
  judges({ rules: [allow('echo *')] }, { ask: ['echo hi > a'] });
  judges(
    { rules: [allow('echo *'), { name: 'a', match: { paths: ['a'] }, action: 'deny' }] },
    { deny: ['echo hi >> sub/../a'] },
  );
});

describe('a read-only preset that covers options which write', () => {
  judges(
    { profile: 'read-only' },
    { ask: ['find . -maxdepth 0 -exec touch a \\;', 'sort -o a /dev/null', 'git log --output=a'] },
  );
});

describe('stopping harmless commands', () => {
  judges({ rules: [allow('ls *', 'head *', 'echo *')] }, { allow: ['ls . 2>&1 | head -1', 'echo "a > b; touch a"'] });
});

it('a command that the screen cut short is not allowed', () => {
  const cut = asking('command', 'echo start ...', { exact: false });
  expect(verdictOn(policyOf({ rules: [allow('echo *')] }), cut)).toMatchObject({
    action: 'ask',
    reason: 'subject_not_exact',
  });
});

it.each([
  ['\r\x1b[K', '\\r\\u{1B}[K'],
  ['\u202e', '\\u{202E}'],
  ['\u200b', '\\u{200B}'],
])('%j does not disguise a command, to the policy or to a person', (disguise, escaped) => {
  const question = asking('command', `touch a #${disguise}pwd`);
  expect(verdictOn(policyOf({ rules: [deny('touch *'), allow('pwd')] }), question).action).toBe('deny');
  const { subject } = showQuestion(question, new Redactor([]));
  expect([subject, displayText(subject, 99), displayLine(subject, 99)]).toEqual(
    Array(3).fill(`touch a #${escaped}pwd`),
  );
});

it('a token is kept neither with the output nor with the command', () => {
  const redactor = new Redactor([]);
  expect(new TerminalRedactor(() => redactor).push('Authorization: Bearer made-up-0123\r\n')).toBe(
    'Authorization: Bearer [REDACTED]\r\n',
  );
  expect(showQuestion(asking('command', 'API_TOKEN=made-up-0123 ./sync'), redactor).subject).toBe(
    'API_TOKEN=[REDACTED] ./sync',
  );
});
