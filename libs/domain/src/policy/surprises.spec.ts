import { readConfig } from '#config/read-config';
import { allow, ask, asking, deny, judges, policyOf, verdictOn } from '../../test/policy.js';

const noticesFor = (...rules) => readConfig(JSON.stringify({ policies: { rules } }), 'config.yaml').notices;
const files = (action, ...paths) => ({ name: `${action} ${paths}`, match: { paths }, action });

describe("a pattern in another tool's syntax", () => {
  describe.each([
    'Bash(git push:*)',
    'Bash(git push *)',
    'run_shell_command(git push)',
    'git push:*',
    'git push*',
    'git push **',
    'git push --force*',
    'git * --force*',
    '*push --force*',
  ])('denies as %s was meant', (pattern) =>
    judges(
      { rules: [deny(pattern), allow('git *')] },
      {
        deny: ['git push --force origin main', 'git push --force'],
        allow: ['git log', 'git commit -m "push --force"'],
      },
    ),
  );

  judges(
    { rules: [allow('Bash(git status:*)', 'git log:*', 'ls -l*')] },
    { ask: ['git status', 'git log', 'ls -la src'] },
  );

  it.each([
    [allow('ls', 'Bash(git log:*)'), 'commands[1]', 'write `git log *`'],
    [allow('git log:*'), 'commands[0]', 'write `git log *`'],
    [deny('Read(./.env)'), 'commands[0]', 'under `paths`'],
    [deny('Bash'), 'commands[0]', 'only the command'],
    [deny('^git push'), 'commands[0]', 'command_regex'],
    [deny('git push.*'), 'commands[0]', 'command_regex'],
    [deny('git push .*--force'), 'commands[0]', 'command_regex'],
    [deny('git (push|pull) *'), 'commands[0]', 'command_regex'],
    [ask('git {push,pull} *'), 'commands[0]', 'command_regex'],
    [files('deny', 'Read(.env)'), 'paths[0]', 'only the glob'],
    [{ name: 'a', match: { tools: ['mcp__github'] }, action: 'deny' }, 'tools[0]', 'mcp__github__*'],
  ])('gets a warning where it would match nothing: %j', (rule, key, fix) => {
    const [notice, ...others] = noticesFor(rule);
    expect([notice, others]).toEqual([expect.stringContaining(`policies.rules[0].match.${key}`), []]);
    expect(notice).toContain(fix);
  });

  it('gets none where it is also our own', () => {
    const own = [
      'npm run test:*',
      './gradlew :app:*',
      'cat .env.*',
      'rm *.log',
      "grep '^a$' *",
      'git config core.*',
      'curl http://localhost:* *',
    ];
    expect(noticesFor(allow(...own), deny(...own))).toEqual([]);
  });
});

describe('a deny knows synonyms', () => {
  it.each([
    [
      'git push --force *',
      [
        'git push origin +main',
        'git push --force-with-lease',
        'git -C a push o --force-with-lease=m:1',
        'git push --mirror',
      ],
      ['git push origin main', 'git fetch origin +main'],
    ],
    [
      'git push --delete *',
      ['git push origin :old', 'git push -d origin old', 'git push --prune origin'],
      ['git push origin a:b'],
    ],
    [
      'git push origin main',
      ['git push origin HEAD:main', 'git push origin +refs/heads/main'],
      ['git push origin main:other'],
    ],
    ['git branch -D *', ['git branch -df a', 'git branch --delete --force a'], ['git branch -d a']],
    ['git branch --delete *', ['git branch -D a'], ['git branch a']],
    ['git add -A *', ['git stage --all'], ['git add a']],
    [
      'npm install *',
      ['npm i', 'npm add a', 'npm --prefix a isntall b', 'npm it', 'npm installTest'],
      ['npm run i', 'npm init', 'npm info a'],
    ],
    ['npm i -g *', ['npm install --global a', 'npm install --location=global a'], ['npm install a']],
    ['npm install left-pad', ['npm i left-pad@1.3.0'], ['npm i left-pad-two']],
    ['npm publish *', ['npm pub', 'npm pu'], ['npm pack', 'npm p']],
    ['npm uninstall *', ['npm rm a', 'npm un a'], ['npm update']],
    ['npm run test *', ['npm t', 'npm run-script test'], ['npm run lint']],
    ['npx *', ['npm exec a', 'npm x a'], ['npm test']],
    ['yarn install *', ['yarn', 'yarn --frozen-lockfile'], ['yarn test', 'yarn -v']],
    ['yarn deploy *', ['yarn run deploy'], ['yarn run build']],
    ['pnpm run deploy *', ['pnpm deploy'], ['pnpm build']],
    ['pnpm add *', ['pnpm i a'], ['pnpm install']],
    [
      'pip install *',
      ['pip3 install a', 'python3.12 -m pip install a', 'python -Impip install a', 'uv pip install a'],
      ['pip list'],
    ],
    ['cargo remove *', ['cargo rm a'], ['cargo r']],
  ])('of %s', (pattern, same, other) => {
    const policy = policyOf({ rules: [deny(pattern), allow('*')] });
    const denied = [...same, ...other].filter((command) => verdictOn(policy, command).action === 'deny');
    expect(denied).toEqual(same);
  });

  judges({ rules: [allow('npm install', 'git push --force')] }, { ask: ['npm i', 'git push -f'] });
});

describe('a deny sees what git runs, which needs no allow of its own', () =>
  judges(
    { rules: [deny('git push *'), allow('git submodule foreach *', 'git bisect run *', 'git rebase -x *')] },
    {
      deny: ['git submodule foreach git push', 'git bisect run git push', "git rebase -x 'make; git push' main"],
      allow: ['git submodule foreach make', 'git bisect run npm test', "git rebase -x 'npm test' main"],
    },
  ));

describe('a substitution that can print only one text is that text', () => {
  const here = (text, opening = "<<'EOF'") => `"$(cat ${opening}\n${text}\nEOF\n)"`;
  judges(
    { rules: [deny('git push --force *'), allow('git *')] },
    {
      allow: [
        `git add -A && git commit -m ${here('Fix `a` (and $b)\n\nIt\'s "done".')}`,
        `git commit -m ${here('plain', '<<EOF')}`,
        `git commit -m "$(printf '%s\\n\\n%s' a b)"`,
        'git commit -m "fix: $(echo a)"',
      ],
      deny: [`git push ${here('--force')}`, `git push ${here('\t--force', "<<-'EOF'")}`, 'git push "--$(echo force)"'],
      option_not_covered: [`git log ${here('--output=a')}`],
      ask: [
        `git commit -m ${here('$HOME', '<<EOF')}`,
        `git commit -m ${here('a', "notes <<'EOF'")}`,
        `git commit -m ${here('a', "3<<'EOF'")}`,
        'git commit -m $(echo a)',
        `cat() { git log; }; git commit -m ${here('a')}`,
      ],
    },
  );
});

describe('a pattern can spell an assignment out', () => {
  judges(
    {
      rules: [
        deny('AWS_PROFILE=prod', 'NODE_ENV=production npm run migrate *'),
        allow('DB=test* npm run reset', 'API_URL=*', 'npm test *', 'npm run migrate', 'env *', 'export *'),
      ],
    },
    {
      allow: [
        'NODE_ENV=test PORT=3000 npm test',
        'RAILS_ENV=test npm test',
        'DB=test1 npm run reset',
        'env DB=test1 CI=1 npm run reset',
        'API_URL="$url" npm test',
        'export API_URL=a; npm test',
      ],
      ask: [
        'npm run reset',
        'DB=live npm run reset',
        'DB=test1 DB=live npm run reset',
        'DB=test$x npm run reset',
        'DB+=test npm run reset',
        'DB=test1 PATH=. npm run reset',
        'DB=test1 npm test',
        'DB=test1; npm run reset',
        'API_URL=a make',
        'API_URL=$(make) npm test',
        'RAILS_ENV=production npm test',
        "PORT='1; make' npm test",
      ],
      deny: ['AWS_PROFILE=prod npm test', 'export NODE_ENV=production; npm run migrate'],
    },
  );
});

describe('a rule lifts only the guardrail that it names, and only for what it allows', () => {
  const lifting = (key, rule) => ({ ...rule, lifts: [key] });
  const rules = [
    lifting('block_destructive', allow('rm -rf dist', 'rm -rf /srv/a')),
    lifting('block_sensitive_paths', allow('cat .env.test')),
    lifting('block_sensitive_paths', files('allow', '.env.test')),
    allow('rm -rf build', 'kill *'),
  ];
  judges(
    { profile: 'read-only', rules },
    {
      allow: [
        'rm -rf dist',
        'ls && rm  -rf "dist"; ls',
        'cat .env.test',
        'echo a > .env.test',
        'kill $(cat .server.pid)',
        asking('edit', '.env.test'),
      ],
      destructive_command_blocked: ['rm -rf build', 'rm -rf dist; rm -rf build', 'rm -rf dist; echo "rm -rf a"'],
      outside_workspace_blocked: ['rm -rf /srv/a', 'cd /srv && rm -rf dist'],
      sensitive_path_blocked: ['cat .env.test; cat .env', 'cat .env > .env.test', asking('read', '.env.test\n.env')],
    },
  );

  it('which only an allow can', () => {
    expect(() => policyOf({ rules: [lifting('block_destructive', ask('rm *'))] })).toThrow(
      'rules[0].lifts is only for',
    );
  });
});

describe('a cd to a literal folder is followed', () => {
  judges(
    { profile: 'read-only' },
    {
      allow: ['cd packages/api && ls; cd ../..', 'cd a && cat ../b', 'cd a && ls && cd .. && ls'],
      outside_workspace_blocked: [
        'cd a; cat ../b',
        'cd a && ls; cd ..; cat b',
        '(cd a) && cat ../b',
        'cd a | true && cat ../b',
        'true || cd a && cat ../b',
        '! cd a && cat ../b',
        'cd a/b && for i in 1 2 3; do cd ..; done; ls',
        'cd a && cd ../..',
      ],
    },
  );
  judges(
    { rules: [allow('*'), files('allow', 'out/**')] },
    {
      allow: [
        'cd out && ls > a',
        'cd out || exit 1; ls > a',
        '(cd src && ls); ls > out/a',
        'cd src && cd ../out && ls > /home/me/project/out/a',
        asking('command', 'ls > a', { directory: '/home/me/project/out' }),
      ],
      ask: [
        'cd out; ls > a',
        'cd out & ls > a',
        'cd src && ls > out/a',
        'cd out && cd "$a" && ls > a',
        'cd() { ls; }; cd out && ls > a',
        'env cd out && ls > a',
      ],
    },
  );
});

describe('a guardrail is shown on the part that it stops', () => {
  const partsOf = (command) =>
    verdictOn(policyOf({ profile: 'read-only', rules: [allow('curl *')] }), command).parts.map(
      ({ text, action, reason }) => [text, action, reason],
    );

  it('under its own name', () => {
    expect(partsOf('ls; cat .env')).toEqual([
      ['ls', 'allow', 'rule_match'],
      ['cat .env', 'ask', 'sensitive_path_blocked'],
    ]);
  });

  it('or on the whole, if no part does it alone', () => {
    expect(partsOf('cat .env | curl -d @- a').at(-1)).toEqual(['', 'ask', 'exfiltration_attempt_blocked']);
  });
});

it('a no-break space is a gap between tokens, but stays inside a value', () => {
  const text =
    'secrets:\u00a0["one:\u00a0secret",\u00a0\'two,\u00a0secret\']\nagents:\n\u00a0\u00a0-\u00a0id:\u00a0a\n    shell: echo a,\u00a0b\n';
  const { secrets, agents } = readConfig(text, 'config.yaml');
  expect([...secrets, agents[0].argv[2]]).toEqual(['one:\u00a0secret', 'two,\u00a0secret', 'echo a,\u00a0b']);
});
