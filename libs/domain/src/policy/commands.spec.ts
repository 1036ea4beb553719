import { allow, ask, deny, judges, policyOf, verdictOn } from '../../test/policy.js';

const LOOKING = allow(
  'ls *',
  'echo *',
  'cat *',
  'head *',
  'pwd',
  'true',
  'read *',
  'printf *',
  '[ *',
  'cd *',
  'set *',
  'export *',
  'wait *',
);
const ALL_BUT_SHRED = { rules: [deny('shred *'), allow('*')] };

describe('every simple command is judged, wherever it stands', () => {
  judges(
    { rules: [deny('shred *'), LOOKING] },
    {
      deny: [
        'pwd || shred x',
        'pwd |& shred x',
        '{ pwd; shred x; }',
        'if pwd; then pwd; elif shred x; then pwd; fi',
        'until pwd; do shred x; done',
        'case $(shred x) in a) ;; esac',
        'case a in $(shred x)) ;; esac',
        'f() { shred x; }',
        'coproc shred x',
        'time ! shred x',
        'echo >(shred x)',
        'echo `echo \\`shred x\\``',
        'echo "${a/b/$(shred x)}"',
        'echo $((1 + $(shred x)))',
        'echo ${a[$(shred x)]}',
        '[[ -n $(shred x) ]]',
        'cat <<< "$(shred x)"',
        'cat <<E\n`shred x`\nE',
        'ls > "$(shred x)"',
        'a=(1 $(shred x))',
        'export A=$(shred x)',
        "$'\\x73hred' x",
        'sh\\\nred x',
        'SHRED x',
        'echo {a,$(shred x)}',
        'shred x; echo "unclosed',
        'make; shred x',
        `echo "\${a:-'$(shred x)'}"`,
      ],
      default_action: ['pwd; make', 'echo "$(make)"', 'f() { pwd; }; f', '/bin/ls', 'LS', 'pwd -P', '', '# nothing'],
    },
  );

  it('explains each part with its rule and reason', () => {
    const { parts, ...verdict } = verdictOn(
      policyOf({ rules: [deny('shred *'), LOOKING] }),
      'ls "a b" > log && make | shred x',
    );
    expect(verdict).toEqual({ action: 'deny', proposedAction: 'deny', rule: 'deny shred *', reason: 'rule_match' });
    expect(parts.map(({ kind, text, action, rule, reason }) => [kind, text, action, rule, reason])).toEqual([
      ['write', 'log', 'ask', null, 'default_action'],
      ['command', 'ls a b', 'allow', 'allow ls *', 'rule_match'],
      ['command', 'make', 'ask', null, 'default_action'],
      ['command', 'shred x', 'deny', 'deny shred *', 'rule_match'],
    ]);
  });
});

describe('harmless forms are not asked about', () => {
  judges(
    { rules: [deny('shred *'), LOOKING] },
    {
      allow: [
        "echo 'a | shred x' \\; \\> b",
        'ls 2>/dev/null >&2 3>&- &>/dev/null',
        'echo no >/dev/stderr',
        'ls \\\n  -l',
        'ls &\nwait $!',
        'cat < notes',
        'for f in *.ts; do head "$f"; done',
        'for i in 1 2; do echo $((i + 1)); done',
        'for ((i = 0; i < 3; i++)); do echo $i; done',
        'ls | while read -r line; do echo "$line"; done',
        '[ -f "$f" ] && cat "$f"',
        '[ "$a" = "$b" ]',
        '[ $? -eq 0 ]',
        '[[ -d src && $a == b* ]] && ls',
        'echo $((6 * 7)) ${#a} ${a:-none} ${a%.ts} ${a:0:2} "${all[@]}" $HOME',
        'ls ~ ~/src {a,b}/*',
        'printf "%s\\n" "$a"',
        'set -euo pipefail; ls',
        'cat <<"E"\n`shred x`\nE',
        'cat <<E\n\\$(shred x) $HOME\nE',
        'cat <(ls) > >(head)',
        'LC_ALL=C TZ=UTC ls',
        'export CI=1',
        'time ls',
        '(cd src && ls)',
        'echo shred',
        'echo "héllo ✓"',
        'ls | while IFS= read -r line; do echo "$line"; done',
        'echo $(( (1 + 2) * 3 ))',
      ],
    },
  );
});

describe('what cannot be read is asked, even when everything is allowed', () => {
  judges(ALL_BUT_SHRED, {
    command_unreadable: [
      'ls (',
      'ls (a',
      'ls a=(b)',
      'ls $[',
      'ls ${',
      'ls "${a"',
      'if ls',
      'echo $(ls',
      'cat <<E\nno end',
      '"$cmd" x',
      '/usr/bin/sh?ed x',
      '{shred,x}',
      'eval ls',
      'source env.sh',
      '. env.sh',
      'ls\0',
      'ls | bash',
      'bash -s a',
      'sh < script',
      'bash /dev/stdin',
      'bash <(ls)',
      'sh -c "$x"',
      'bash --rcfile x -ic ls',
      'fish -c ls',
      'sudo -i',
      'su',
      'chroot /srv',
      'alias "ls=make"',
      'hash -p ./x ls',
      'enable -f x y',
      'trap ls EXIT',
      'set -k',
      'shopt -s extglob',
      'mapfile -C x',
      'compgen -W x',
      'let x',
      'declare -n CI=x',
      "echo 'a[$(id)]'; echo $((_))",
      'for x in $(ls); do echo $((x)); done',
      'for i in 1; do read i; echo $((i)); done',
      'echo $(($(cat n)))',
      '[[ $x -eq 1 ]]',
      "test -v 'a[$(id)]'",
      '[ $x ]',
      "[[ -v 'a[$(id)]' ]]",
      'echo ${!x}',
      'echo ${x@P}',
      'echo ${x:y}',
      'echo {$,a}{x@P}',
      'printf "$x" y z',
      'cat < /dev/tcp/localhost/1',
      'printf %n PATH',
      'f() { f | f & }; f',
      'env --unheard-of ls',
      'timeout $t ls',
      'xargs env',
      'xargs sh -c',
      'find . -exec {} \\;',
      "sh -c 'ls &>/dev/null id'",
      "sh -c '((id))'",
      "sh -c 'time -o x ls'",
      'parallel id ::: a',
      'echo =id | zsh',
    ],
    allow: [
      './build.sh',
      'bash build.sh',
      'bash --version',
      'command -v shred',
      'env',
      'echo $x $(id)',
      'zsh -lc "ls -l"',
    ],
  });

  it.each([
    ['long', `echo ${'a'.repeat(70_000)}`],
    ['nested', `echo ${'$(echo '.repeat(40)}${')'.repeat(40)}`],
    ['deeply nested', `${'( '.repeat(15_000)}ls${' )'.repeat(15_000)}`],
    ['open', `echo ${'"$('.repeat(20_000)}`],
    ['wordy', `rm ${'a '.repeat(30_000)}`],
    ['wrapped', `${'env '.repeat(10_000)}ls`],
    ['restless', 'cd a; '.repeat(100)],
    ['chained', 'ls;'.repeat(5_000)],
  ])('a command that is too %s is asked about', (_, command) => {
    expect(verdictOn(policyOf(ALL_BUT_SHRED), command)).toMatchObject({ action: 'ask', reason: 'command_too_large' });
  });
});

describe('a wrapper is judged together with what it runs', () => {
  const WRAPPED = [
    'env -i -u A CI=1',
    'env -C /',
    'env -',
    'sudo -u root -E --',
    'doas -u root',
    'timeout -k 1 --sig=INT 5',
    'nice -5',
    'nice -n5',
    'nohup',
    'command -p',
    'exec',
    'builtin command',
    '/usr/bin/time -f %e',
    'stdbuf -o L',
    'chroot --userspec a /srv',
    'runcon ctx',
    'setsid -w',
    'ionice -c 3',
    'chrt -f 1',
    'taskset -c 0',
    'flock -w 1 lock',
    'unshare -rn',
    'nsenter -t 1 -n',
    'prlimit --nofile=9',
    'setpriv --reuid 1',
    'setarch x86_64 -R',
    'linux32',
    'choom -n 1 --',
    'uclampset -m 1',
    'runuser -u a --',
    'xargs -0 -n 1',
    'xargs -I %',
    'xargs -i',
    'watch -n 1',
    'busybox',
    'strace -f -e open',
  ];
  const SCRIPTED = [
    'bash -xec',
    'bash -o pipefail -c',
    'dash -c --',
    'su root -c',
    'flock lock -c',
    'script -q /dev/null -c',
    'env -S',
    'sudo sh -c',
  ];
  const running = (command) => [
    ...WRAPPED.map((wrapper) => `${wrapper} ${command}`),
    ...SCRIPTED.map((wrapper) => `${wrapper} '${command}'`),
    `find . -execdir ls {} + -ok ${command} {} \\;`,
  ];
  judges(ALL_BUT_SHRED, {
    deny: [
      ...running('shred x'),
      'npx -y shred x',
      'uv run shred x',
      'ssh -p 22 host shred x',
      'gtimeout 1 shred x',
      '/lib/ld-linux.so.2 /bin/shred x',
      'eval shred x',
      'bash ./shred',
    ],
  });

  const wrappers = [...new Set(running('').map((command) => `${command.split(' ')[0]} *`)), 'sh *'];
  judges(
    { rules: [allow(...wrappers, 'ls *')] },
    {
      ask: [...running('make all'), 'bash build.sh', '/usr/bin/time -o log ls', 'script -c ls'],
      allow: running('ls x').filter((command) => !command.startsWith('env -S')),
    },
  );
  judges(
    { rules: [allow('ls *', 'bash build.sh', 'npx tsc *')] },
    { ask: ['sudo ls', 'env ls'], allow: ['bash build.sh', 'npx tsc --noEmit'] },
  );
});

describe('a deny is not dodged', () => {
  const denied = deny(
    'git push --force *',
    'rm -rf *',
    'kubectl delete *',
    'curl -X POST *',
    'cat secrets/*',
    'npm publish',
    'terraform apply -auto-approve *',
  );
  judges(
    { rules: [denied, ask('docker run *'), allow('*')] },
    {
      deny: [
        'git --no-pager -c a=b push origin --force',
        'git push -uf origin',
        'git push --forc',
        'git push --force-with-lease',
        'rm x -vfR',
        'rm --recursive x --force',
        '/bin/rm -f -r x',
        'kubectl -n prod delete pod a',
        'kubectl --context=a delete pod',
        'curl url -XPOST',
        'curl --request POST url',
        'cat ./secrets//key',
        'npm --silent publish',
        'terraform -chdir=x apply --auto-approve',
        'git push -o -- --force',
      ],
      expansion_may_match: [
        'rm $flags x',
        'rm -r "$f"',
        'rm *',
        'rm -{r,f} x',
        'kubectl $verb pod',
        'kubectl de* pod',
        'ls | xargs rm',
        'cat "$f"',
        'cat sec*/key',
        'docker $x',
      ],
      rule_match: ['docker --debug run x'],
      allow: [
        'git stash push --force',
        'git commit -m "push --force"',
        'git -C push status --force',
        'rm -r x',
        'rm -f x',
        'rm -- -rf',
        'rm build/*.o',
        'rm -- "$f"',
        'kubectl get delete',
        'kubectl get $x',
        'curl -X GET url',
        'cat src/*.ts',
        'cat ~/notes',
        'npm run publish',
        'terraform apply -no-color',
      ],
    },
  );

  describe('by a wildcard in a flag or a path', () => {
    judges(
      { rules: [deny('git push --force* *', 'scripts/* *', 'git -C /srv* *'), allow('*')] },
      {
        deny: ['git push a --force', 'git push a --force-with-lease', './scripts/a', 'git -p -C /srv/a log'],
        allow: ['git push a', 'ls', 'git -C a log'],
      },
    );
  });

  describe('but an earlier allow comes first', () => {
    judges(
      { rules: [allow('ls *', 'rm -rf build'), deny('*')] },
      { allow: ['ls *.ts', 'rm -rf build'], deny: ['rm -rf src', 'ls; pwd'] },
    );
  });
});

describe('an allow matches word for word', () => {
  judges(
    { rules: [allow('npm run test:*', 'cp * backup', 'cat src/*', 'git commit -m "wip *"')] },
    {
      allow: ['npm run test:unit', 'cp a backup', "c'a't src/a/b", 'git commit -m "wip on a"'],
      ask: [
        'npm run test:unit x',
        'npm -s run test:a',
        'cp a b backup',
        'cp $a backup',
        'cat src/../../x',
        'cat src/*',
        'git commit -m wip',
      ],
    },
  );
});

describe('an assignment that can change what runs turns an allow into an ask', () => {
  judges(ALL_BUT_SHRED, {
    unsafe_assignment: [
      'LD_PRELOAD=x ls',
      'GIT_PAGER=x git log',
      'ANYTHING=1 ls',
      'PATH=.; ls',
      'PATH+=:. ls',
      'export NODE_OPTIONS=x',
      'export "PATH=x"',
      'env BASH_ENV=x ls',
      'sudo A=1 ls',
      'for PATH in .; do ls; done',
      'read PATH',
      'printf -v PATH x',
      'unset PATH',
      'echo ${PATH:=x}',
      'ls {PATH}>/dev/null',
      'for http_proxy in a; do ls; done',
      'IFS=a; ls',
    ],
    deny: ['PATH=x shred a', 'env A=1 B="$x" shred a'],
  });
});

describe('a * does not cover options that run code or write files', () => {
  judges(
    { rules: [allow('*')] },
    {
      option_not_covered: [
        'sort -uo x',
        'sort a -ox',
        'sort --out=x',
        'sort --compress-program x',
        'sort -T -- -o x',
        'sort $x',
        '/bin/sort *',
        'uniq a b',
        'git -c a=b log',
        'git --exec-path=x a',
        'git -C x diff --output x',
        'git grep -nOvim a',
        'git fetch --upload-pack=x',
        'git rebase -x make',
        'git config core.pager x',
        'git config a.b --get',
        'git bisect run x',
        'git clone ext::x',
        'git submodule foreach x',
        'tar -tf a --to-com=x',
        'tar tIf x a',
        'tar --checkpoint-action=exec=x -tf a',
        'tar -xf a',
        'rg --pre x a',
        'fd -Hx rm',
        'find . -fprint x',
        'sed -ni p a',
        "sed 's/a/b/e'",
        "sed -n '1w x' a",
        "sed -e p -e '$e id'",
        "sed 's/[/]/a/w x'",
        `awk 'BEGIN { system("id") }'`,
        `awk '{ print > "x" }'`,
        'curl -sSLo x url',
        'rsync -e x a b',
        'ssh -oProxyCommand=x a',
        'python3.12 -Bc x',
        'node -pe 1',
        'perl -ne x',
        'go test -exec=x',
        'npm test --script-shell=x',
        'make CC=x',
        'npm --prefix a x b',
        'npx eslint --fix',
        'uv run python -c x',
        'uv run pytest "$option"',
        'dd of=x',
        'zip -TT x a',
        'tree -o x',
        'python -m pytest --basetemp=x',
        'sort --files0-from=a',
        'jq -n env',
        "jq -n '$ENV.A'",
        'jq \'import "a" as $a; $a\'',
        'jq \'include "a"; .\'',
        'jq -nf a',
        'curl --expand-output x url',
        'git mailsplit -ox a',
        'git index-pack -o x a',
        'git read-tree --index-output=x HEAD',
        'git svn fetch',
        'echo x | python3',
        'python - a',
        'python -u <<E\nx\nE',
        'python -W ignore',
        'python -X -V',
        'python -v',
        'python /dev/stdin',
        'python -i x.py',
        'python -m timeit x',
        'python -Impdb x.py',
        'python -Bm code',
        'uv run python -',
        'node',
        'node --title x.js',
        'node --input-type=module -',
        'node -- /dev/fd/0',
        'node --test --test-reporter=data:text/javascript,x',
        'perl -w',
        'perl -I lib',
        'ruby -v -',
        'php -- a',
        'php -f /dev/stdin',
        'lua -',
      ],
      allow: [
        'sort -rn -k2 -to a',
        'sort -- -o',
        'uniq -f 1 a',
        'git log -c --oneline',
        'git grep -c a',
        'git switch -c a',
        'git config --get a.b',
        'git config user.name',
        'tar -tvf a',
        'tar tf a',
        'rg --pretty -o a',
        'rg --pre-glob x a',
        'find . -name a -o -print',
        "sed -n '1,5p;/we/d' a",
        "sed -E 's|[a-z]+|we|g'",
        "awk -F'|' '$1 > 2 { print $2 }'",
        'curl -sS -XPOST url',
        'python x.py -c a',
        'node x.js -e',
        'jq -r .env.include a',
        'python -V',
        'python -u -W ignore x.py -',
        'python dev/seed.py',
        'python -m json.tool -',
        'python -m codecs',
        'node -v',
        'node --test',
        'node --no-warnings --max-old-space-size=99 x.js',
        'perl -w -Ilib x.pl',
        'ruby -v',
        'php -l x.php',
        'lua x.lua',
        'npm test -- -c a',
        'make -j4 test',
        'npm install -D node',
        'ls -o',
        'grep -o a',
      ],
    },
  );

  describe('unless the pattern spells the option out', () => {
    judges(
      { rules: [allow('python3 - *', 'python3 -m pdb *', 'ruby', 'perl *', 'node --import=* *', 'node --import * *')] },
      {
        allow: ['python3 - a', 'python3 -m pdb x.py', 'ruby', 'node --import=tsx x.ts', 'node --import tsx x.ts'],
        option_not_covered: ['perl', 'node --import=data:text/javascript,x x.js', 'node --import " DATA:,x" x.js'],
      },
    );
    judges(
      {
        rules: [
          allow('sort *'),
          allow('git -c color.ui=never *', 'git log --output=* *', 'sort -o sorted *', 'git diff -*'),
        ],
      },
      {
        allow: ['sort -o sorted a', 'git -c color.ui=never log', 'git log --output=x'],
        ask: ['sort -o sorted -o other', 'git -c color.ui=never -c a=b log', 'git diff --output=x'],
      },
    );
  });
});

describe('a redirect into a file needs an allow of its own', () => {
  const paths = (action, ...globs) => ({ name: action, match: { paths: globs }, action });
  judges(
    { rules: [paths('deny', 'out/keep'), paths('allow', 'out/**', '/srv/log'), allow('tar -xf *', '*')] },
    {
      allow: [
        'ls > out/a',
        'ls &>> ./out/b/../c',
        '{ ls; } 2> out/a',
        '> out/a',
        'ls > out/a; cd src',
        'ls > out/a && mv out/a out/b',
        'git pull > out/a 2>&1',
        'git stash list | head > out/a',
        'tar -tf a | head > out/a',
        'cd src; ls > /srv/log',
        'ls > ~/project/out/a',
        "sh -c 'ls > out/a'",
      ],
      default_action: [
        'ls >| a',
        'ls <> a',
        'ls >& a',
        'ls > output',
        "env -C / sh -c 'ls > out/a'",
        'cd src && ls > out/a',
        "ls > '~/project/out/a'",
        'ls 1<a >/dev/stdout',
        'exec 3> a',
      ],
      // Each could be the file that is denied.
      expansion_may_match: ['ls > out/$a', 'ls > out/*'],
      path_unresolved: [
        'cd "$a" && ls > out/a',
        'for a in 1 2; do ls > out/a; cd src; done',
        'f() { ls > out/a; }',
        'ln -s /etc out/a; ls > out/a/b',
        'mv a out; ls > out/a/b',
        'cp -a a out; ls > out/a/b',
        'ls > out/a/b $(mv a out)',
        'tar -xf a; ls > out/a/b',
        'unzip a; ls > out/a/b',
        'rsync -a a out; ls > out/a/b',
        'patch -i a; ls > out/a/b',
        'git -C out checkout a; ls > out/a/b',
        'git stash pop; ls > out/a/b',
        'ls > out/a/b & mv a out',
        'ls > out/a/b | mv a out',
        'for a in 1 2; do ls > out/a/b; mv a out; done',
        "xargs sh -c 'ls > out/a/b; mv a out'",
        'ls > ~root/a',
      ],
      deny: ['ls > out/keep'],
    },
  );
});
