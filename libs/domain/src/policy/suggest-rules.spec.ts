import { allow, ask, asking, policyOf, resolvedPathsFor } from '../../test/policy.js';
import { suggestRules } from './suggest-rules.js';

function suggested({ allowed, denied = [], kind = 'command', redacted = false }) {
  const policy = policyOf({ rules: [ask('deploy *'), allow('ls *')] });
  const pastCase = (personChose) => (shown) => {
    const question = asking(kind, shown);
    return {
      prompt: { agentId: 'a', shown, question, redacted, personChose },
      policy,
      resolved: resolvedPathsFor(question),
    };
  };
  return suggestRules([...allowed.map(pastCase('allow')), ...denied.map(pastCase('deny'))]).map(
    ({ match, approvals }) => [match, approvals],
  );
}

it('names a repeated command exactly, without the parts that are allowed already', () => {
  expect(suggested({ allowed: ['ls && make "a b"', "make 'a b'", 'pwd'] })).toEqual([
    [{ commands: ["make 'a b'"] }, 2],
  ]);
});

it('widens to a subcommand when that takes over more', () => {
  expect(suggested({ allowed: ['git add a', 'git add a', 'git add b'] })).toEqual([[{ commands: ['git add *'] }, 3]]);
});

it('stays narrow where the wider rule would allow what a person denied', () => {
  expect(suggested({ allowed: ['git add a', 'git add a', 'git add b'], denied: ['git add c'] })).toEqual([
    [{ commands: ['git add a'] }, 2],
  ]);
});

it('names a file from the working directory', () => {
  expect(suggested({ kind: 'edit', allowed: ['src/a', '/home/me/project/src/a'] })).toEqual([
    [{ kinds: ['edit'], paths: ['src/a'] }, 2],
  ]);
});

it.each([
  ['a rule of the policy asks for', { allowed: ['deploy', 'deploy'] }],
  ['no rule can allow', { allowed: ['eval a', 'eval a'] }],
  ['the journal holds redacted', { allowed: ['make', 'make'], redacted: true }],
])('suggests nothing for what %s', (_, history) => {
  expect(suggested(history)).toEqual([]);
});
