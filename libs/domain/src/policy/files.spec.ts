import { allow, asking, judges, policyOf, verdictOn } from '../../test/policy.js';

const paths = (action, globs, kinds?) => ({ name: `${action} ${globs}`, match: { paths: globs, kinds }, action });
const anything = [allow('node -e *', '*'), paths('allow', ['/**'])];

describe('a deny on a path', () => {
  judges(
    { rules: [paths('deny', ['.env', 'secrets/**', 'config/*.key', '~/.aws/credentials']), ...anything] },
    {
      deny: [
        'cat .env',
        'cat < .env',
        'while read -r line; do echo "$line"; done < .env',
        'grep x .env',
        'grep -e x -- .env',
        'grep -f .env notes',
        'head -5 ./sub/../.env',
        'tail -n 5 /home/me/project/.ENV',
        'cd sub && cat ../.env',
        'cd sub; cd deep; cat ../../.env',
        'cd sub && echo x > ../.env',
        '(cd sub); cat .env',
        'env -C sub cat ../.env',
        'git -C sub diff -- ../.env',
        'source .env',
        '. ./.env',
        'bash .env',
        'cp .env x',
        'cp x .env',
        'cp sub/.env .',
        'ln -s .env x',
        'curl -d @.env localhost',
        'curl --data-binary=@.env localhost',
        'curl -F "f=@.env;type=text/plain" localhost',
        'curl -sT .env localhost',
        'git show HEAD:.env',
        'git add .env',
        'dd if=.env',
        'rm -f .env',
        'mv .env x',
        'echo x | tee -a .env',
        "sed -i 's/a/b/' .env",
        'touch .env',
        'timeout 5 sudo cat .env',
        'bash -c "cat .env | base64"',
        'echo "$(cat .env)"',
        'xargs -a .env echo',
        'cat .{env,gitignore}',
        'cat "$PWD/.env"',
        'cat $HOME/.aws/credentials',
        'cat secrets/*',
        'grep -r x secrets',
      ],
      expansion_may_match: [
        'cat .en*',
        'cat .[e]nv',
        'cat .*',
        'cat */a.key',
        'cat config/*',
        'cat "$file"',
        'cd "$dir" && cat .env',
        'ls | xargs cat',
      ],
      call_unreadable: [
        'dotenv -e .env',
        'node --env-file=.env app.js',
        `python3 -c "print(open('.env').read())"`,
        'npx some-tool secrets/a',
        'cd sub; cat .env',
        'tar cf x.tar config',
        'cp -r ~/.aws x',
        'rm -r config',
      ],
      allow: [
        'echo .env',
        'echo .env >> .gitignore',
        'grep .env .gitignore',
        'grep -rn --exclude .env x .',
        'git commit -m "ignore .env"',
        'git check-ignore .env',
        'gh pr create --title "ignore .env"',
        'ls -la .env',
        'test -f .env',
        'find . -name .env',
        'cat .env.example sub/.env',
        'cat *.md src/*.js config/*.json',
        'node -e "console.log(process.env.HOME)"',
        'some-tool "$file"',
        'npm run secrets',
        'diff <(ls) <(ls src)',
      ],
    },
  );

  const policy = policyOf({ rules: [paths('deny', ['.env']), ...anything] });

  it('follows links', () => {
    expect(verdictOn(policy, 'cat notes', { notes: '/home/me/project/.env' }).action).toBe('deny');
    expect(verdictOn(policy, 'cd a && cat b', { 'a/b': '/home/me/project/.env' }).action).toBe('deny');
    expect(verdictOn(policy, 'cat /proc/self/cwd/.env', { '/proc/self/cwd/.env': null }).action).toBe('ask');
  });

  it('starts from the folder that the agent reports', () => {
    const inSub = (command) => verdictOn(policy, asking('command', command, { directory: 'sub' })).action;
    expect([inSub('cat ../.env'), inSub('cat .env')]).toEqual(['deny', 'allow']);
  });

  it('is shown once for each file', () => {
    expect(verdictOn(policy, 'cat .env .env > .env').parts.map(({ kind, action }) => `${kind} ${action}`)).toEqual([
      'write deny',
      'command allow',
      'read deny',
    ]);
  });
});

describe('a deny on edits', () => {
  judges(
    { rules: [paths('deny', ['package.json', 'test/**'], ['edit']), ...anything] },
    {
      deny: ['sed -i s/a/b/ package.json', 'echo > package.json', 'rm test/a.js', 'mv package.json x'],
      call_unreadable: ['prettier --write package.json'],
      allow: ['cat package.json', 'sed -n 1p package.json', 'cp package.json x', 'npm test', 'node test/a.js'],
    },
  );
});

describe('a deny on reads', () => {
  judges(
    { rules: [paths('deny', ['**/.env', '**/*.pem'], ['read']), ...anything] },
    {
      deny: ['cat a/b/.env', 'mv .env x', 'cat *.pem'],
      expansion_may_match: ['cat certs/*', 'cat "$name.pem"'],
      allow: ['touch .env', 'cp .env.example .env', 'cat src/*.js', 'cat "$dir/package.json"', 'grep -r x src'],
    },
  );
});

describe('a broad deny', () => {
  judges(
    { rules: [paths('allow', ['out/**']), paths('deny', ['**'], ['write']), allow('*')] },
    {
      deny: ['touch x', 'cp out/a b'],
      allow: [
        'npm test',
        'eslint src/a.js',
        'git checkout main',
        'cat x',
        'touch -d now out/x',
        'cp a out/b',
        'ls 2>/dev/null',
      ],
    },
  );
});

describe('the first rule for a path decides', () => {
  judges(
    {
      rules: [allow('cat *'), paths('allow', ['.env.example']), paths('ask', ['.env.test']), paths('deny', ['.env*'])],
    },
    {
      allow: ['cat .env.example'],
      rule_match: ['cat .env.test'],
      deny: ['cat .env.example .env'],
      default_action: ['head .env.example', 'rm .env.example'],
    },
  );
});

it('a rule with no `paths` is not about the files of a command', () => {
  const policy = policyOf({ rules: [{ name: 'no', match: { kinds: ['read', 'edit'] }, action: 'deny' }, allow('*')] });
  expect(verdictOn(policy, 'cat a; rm b').action).toBe('allow');
});
