import { allow, policyOf, verdictOn } from '../../test/policy.js';

const under = (pattern, command) => verdictOn(policyOf({ rules: [allow(pattern)] }), command);

it.each([
  ['node *', 'node -e "run()"', '`-e` can run code or write files', 'node -e *'],
  ['git log *', 'git log -3 --output=secret', '`--output` can run code or write files', 'git log * --output=* *'],
  ['sed *', 'sed -i s/a/b/ file', '`-i` can run code or write files', 'sed -i *'],
  ['bash *', 'bash deploy.sh now', '`deploy.sh` is a script', 'bash deploy.sh *'],
])('says what `%s` does not cover in `%s`, and names a rule that does', (pattern, command, cause, wider) => {
  expect(under(pattern, command).parts).toMatchObject([
    { why: `${cause}, so \`${pattern}\` does not cover it. Allow \`${wider}\` to permit it.` },
  ]);
  expect(under(wider, command).action).toBe('allow');
});

it.each([
  ['awk *', `awk 'BEGIN { system("x") }'`],
  ['python *', 'python'],
  ['uniq *', 'uniq in out'],
])('asks for the exact command where no option is to blame: %s', (pattern, command) => {
  expect(under(pattern, command).parts[0].why).toBe(
    `With these arguments it can run code or write files, so \`${pattern}\` does not cover it. Allow the exact command to permit it.`,
  );
  expect(under(command, command).action).toBe('allow');
});

it('says what covers an expansion that could become an option', () => {
  expect(under('git add *', 'git add $FILES').parts[0].why).toBe(
    'An argument could expand into an option that runs code or writes files, so `git add *` does not cover it. A rule with `covers: [expansions]` would.',
  );
});
