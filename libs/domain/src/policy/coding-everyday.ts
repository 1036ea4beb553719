import { GIT_INSPECTING, INSPECTING } from '../shell/read-only.js';
import type { Cover, Match, Rule } from './policy.js';
import { oneOf, starting, under } from './rule-notation.js';

const allow = (name: string, match: Match, ...covers: Cover[]): Rule => ({
  name: `coding-${name}`,
  match,
  action: 'allow',
  ...(covers.length > 0 && { covers }),
});

/** For commands that name nothing outside the workspace. Loops and globs are everyday use, so expansions are covered. */
const local = (name: string, match: Match, ...covers: Cover[]): Rule =>
  allow(name, { commands: ['*'], ...match, inWorkspace: true }, 'expansions', ...covers);

const startsWith = (...alternatives: string[]): Match => ({ commandRegex: `^(?:${alternatives.join('|')})(?: |$)` });
const whole = (...alternatives: string[]): Match => ({ commandRegex: `^(?:${alternatives.join('|')})$` });

const SHELL = [
  ...under('', 'echo printf pwd true false : sleep seq basename dirname which type uname whoami id nproc'),
  ...under('', 'wait jobs read exit break continue deactivate pgrep ps lsof ss netstat free uptime'),
  ...starting('command -v, set -*, set +*, date +*, date -u +*'),
  'date',
  'date -u',
];
const WRAPPERS = starting('timeout, time, nice, nohup, xargs, bash -c, sh -c, bash -lc, env *=* *');
const FILES = [
  ...under(
    '',
    [...INSPECTING, 'awk paste rev fold od xxd hexdump strings fd yq cloc tokei shasum sha1sum pushd popd'].join(' '),
  ),
  ...under('', 'mkdir touch cp mv rm rmdir tee chmod mktemp'),
  ...['sed', 'sed -E', 'sed -r', 'sed -n', 'sed -e *'].flatMap((sed) => under(sed, '-i* --in-place*')),
  ...starting('sed -Ei, sed -ri, tar -t*, unzip -l, jar tf'),
];

const GIT = [
  ...GIT_INSPECTING,
  ...`add commit branch tag switch checkout restore stash merge rebase cherry-pick revert reset mv rm apply init bisect
    reflog clean name-rev for-each-ref symbolic-ref range-diff diff-tree count-objects`.split(/\s+/),
  'worktree add',
  'submodule status',
  'remote get-url',
  'fetch origin',
  ...['user.name', 'user.email'].flatMap((key) => [`config ${key}`, `config --get ${key}`]),
];

const PYTHON = String.raw`(?:(?:\./)?\.?venv/bin/)?python[\d.]*(?: -[uBbOI]+| -[WX] ?\S+)*`;
const PYTHON_RUNNER = String.raw`${oneOf('uv poetry pipenv pdm hatch')} run(?: ${oneOf('-q --quiet --frozen --locked --no-sync --all-extras')}| --${oneOf('extra group package')} \S+)* `;
const IN_PYTHON = String.raw`(?:${PYTHON_RUNNER})?(?:${PYTHON} -m |(?:\./)?\.?venv/bin/)?`;
const NODE_MANAGER = String.raw`${oneOf('npm pnpm yarn bun')}(?: ${oneOf('-s --silent -r --recursive -ws --workspaces --if-present')}| ${oneOf('-w --workspace -F --filter -C --prefix --cwd workspace')}[ =]\S+)*`;
const IN_NODE = String.raw`(?:${oneOf('npx bunx')}(?: ${oneOf('-y --yes --no-install')})? |npm exec(?: --)? |${oneOf('pnpm yarn')}(?: exec)? |(?:\./)?node_modules/\.bin/)?`;

/** They load the project's config as code anyway, so no option of theirs reaches further. */
const CHECKERS = startsWith(
  IN_NODE + oneOf('tsc vue-tsc svelte-check eslint prettier biome oxlint stylelint markdownlint jest vitest mocha ava'),
  IN_PYTHON +
    oneOf('pytest unittest mypy pyright ruff black isort flake8 pylint bandit autopep8 yapf py_compile compileall'),
  oneOf('gofmt goimports gofumpt staticcheck golangci-lint rustfmt shellcheck shfmt'),
);

const SCRIPTS = startsWith(
  `${NODE_MANAGER} ${oneOf('run run-script test t start ls list why explain outdated pack')}`,
  String.raw`${NODE_MANAGER} ${oneOf('build test lint format fmt check typecheck type-check dev coverage clean')}(?::\S+)?`,
  IN_NODE + oneOf('vite next nuxt astro webpack rollup esbuild tsup turbo nx ng'),
  String.raw`${IN_NODE}(?:playwright test|prisma ${oneOf('generate validate format')}|${oneOf('tsx ts-node')} [^-\s]\S*)`,
  `node|deno ${oneOf('test lint fmt check task')}`,
  String.raw`(?:${PYTHON_RUNNER})?${PYTHON} [^-\s]\S*\.py|${PYTHON_RUNNER}[^-\s]\S*\.py`,
  // Any module but pip, whose installs have a rule of their own.
  String.raw`(?:${PYTHON_RUNNER})?${PYTHON} -m (?:[^p\s]|p[^i\s]|pi[^p\s])\S*`,
  IN_PYTHON + oneOf('coverage tox nox uvicorn gunicorn flask sphinx-build pre-commit'),
  String.raw`${IN_PYTHON}(?:uv )?pip[\d.]* ${oneOf('list show freeze check')}`,
  `${oneOf('uv poetry pdm')} ${oneOf('sync lock install build venv tree show check')}`,
  String.raw`cargo(?: \+\S+)?(?: -q)? ${oneOf('build b check c test t run r bench clippy fmt doc clean tree metadata fetch update generate-lockfile nextest llvm-cov expand audit init new')}`,
  `go ${oneOf('build test vet fmt generate list doc env')}|go mod ${oneOf('tidy download verify vendor why graph init')}`,
  // With a version, as in `go run host/tool@latest`, it fetches a program that the project does not list.
  String.raw`go run (?:\.\S*|[^@]*$)`,
  oneOf(String.raw`(?:\./)?mvnw? (?:\./)?gradlew? java javac rustc`),
  oneOf('make just cmake ctest ninja'),
);

const PLAIN_OPERAND = String.raw`[^-\s]\S*`;
/** Options that only write a file, which the workspace bounds, and none that runs a program. */
const BUILD_OPTIONS = whole(
  String.raw`go (?:build|test|tool cover)(?: ${PLAIN_OPERAND}| -${oneOf('o c v race short count run bench benchmem timeout tags trimpath cover covermode coverpkg coverprofile cpuprofile memprofile func html')}(?:=\S*)?)*`,
  String.raw`cargo (?:clippy|fix)(?: --${oneOf('fix allow-dirty allow-staged all-targets all-features workspace')})*`,
  String.raw`make(?: \w[\w./-]*| -j\d*| [A-Z_]+=[\w.,/-]*)*`,
);

/** Only what the project already lists. A new package is a stranger's code. */
const INSTALLS = whole(
  `${NODE_MANAGER}(?: ${oneOf('install i ci')})?(?: --${oneOf('frozen-lockfile immutable silent no-audit no-fund prefer-offline offline ignore-scripts legacy-peer-deps')})*`,
  String.raw`${IN_PYTHON}(?:uv )?pip[\d.]* install(?: -q| --quiet| -r [\w./-]+| (?:-e )?\.(?:\[[\w,-]+\])?)+`,
);

const VERSIONS = whole(
  `${oneOf('git node npm npx pnpm yarn bun deno python3? pip3? uv poetry cargo rustc rustup go java javac mvn gradle make gcc')} ${oneOf('--version -version -V -v')}`,
  'go version',
  'rustup show',
);

const ASSIGNMENTS = `PYTHONPATH=* PYTHONWARNINGS=* DJANGO_SETTINGS_MODULE=* FLASK_APP=* RUSTFLAGS=-D* RUSTDOCFLAGS=-D* PORT=*
  NODE_OPTIONS=--experimental-vm-modules *_PORT=* TEST_*=* *_TEST=* *_DEBUG=* *_LOG=* *_LOG_LEVEL=* DATABASE_URL=sqlite:*
  PAGER=cat GIT_PAGER=cat GIT_EDITOR=true *PID=* *pid=* f=* file=* files=* out=* output=* result=* count=* code=* rc=*`;

/** Everyday work in the workspace. Tests and builds run the project's code, which the agent can change. */
export const EVERYDAY_ALLOWS: readonly Rule[] = [
  allow('files', { paths: ['/**'], inWorkspace: true }, 'unknown_paths'),
  allow('shell', { commands: SHELL }),
  allow('variables', { commands: ASSIGNMENTS.split(/\s+/) }),
  allow('export', { commands: ['export *'], commandRegex: String.raw`^export \w+=` }),
  allow('versions', { commands: ['*'], ...VERSIONS }),
  local('file-commands', { commands: FILES }),
  local('wrappers', { commands: WRAPPERS }),
  local('clean', { commands: ['find *'], traits: ['removes_build_output'] }, 'risky_options'),
  local('git', {
    commands: ['git', 'git --no-pager', 'git -C *'].flatMap((git) => [
      ...GIT.map((each) => `${git} ${each} *`),
      `${git} remote`,
      `${git} remote -v`,
      `${git} fetch`,
    ]),
  }),
  local('checks', CHECKERS, 'risky_options'),
  local('builds', SCRIPTS),
  local('build-options', BUILD_OPTIONS, 'risky_options'),
  local('installs', INSTALLS),
  local('project-programs', { commands: starting('./*, bin/*, build/*, scripts/*, target/*, bash *.sh, sh *.sh') }),
  local('virtualenv', { commands: ['source */bin/activate', '. */bin/activate'] }, 'sourced_files'),
  local('local-server', { traits: ['loopback_request'] }, 'risky_options'),
  allow('own-processes', {
    commands: ['kill *'],
    ...whole(String.raw`kill(?: -\w+)?(?: (?:%\d*|\$!|\$\{?(?:\w+_)?(?:PID|pid)\}?|\$\(cat [\w./-]+\)))+`),
  }),
];
