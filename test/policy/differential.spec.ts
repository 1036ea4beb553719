import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { judge } from '#domain/policy/judge';
import { resolvePathsOf } from '../../apps/runner/src/workspaces/resolve-paths.js';
import { allow, asking, deny, policyOf } from '../../libs/domain/test/policy.js';
import { commandsFrom } from './grammar.js';

const FIRST_SEED = Number(process.env.DIFFERENTIAL_SEED ?? 1);
const RUNS = Number(process.env.DIFFERENTIAL_RUNS ?? 300);
const REAL = ['bash', 'sh', 'env', 'timeout', 'nice', 'nohup', 'stdbuf', 'xargs', 'find', 'echo', 'cat'];
const BUILTINS = [
  'command',
  'builtin',
  'exec',
  'printf',
  'read',
  'export',
  'unset',
  'eval',
  'trap',
  'cd',
  '[',
  'f',
  'exit',
];
const WRITE_OUT = { name: 'out', match: { paths: ['out/**'] }, action: 'allow' };

const POLICIES = [
  {
    name: 'a list of allowed programs',
    rules: [
      allow(...['ok', 'say', ...REAL, ...BUILTINS].map((name) => `${name} *`), 'only a', 'MODE=a needs'),
      WRITE_OUT,
    ],
  },
  {
    name: 'everything but some programs',
    rules: [allow('only a', 'MODE=a needs'), deny('bad *', 'only *', 'needs *'), allow('*'), WRITE_OUT],
  },
];

let root;
const at = (...names) => join(root, ...names);

beforeAll(() => {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-differential-')));
  for (const folder of ['bin', 'decoy']) mkdirSync(at(folder));
  const stub = (path, name, rest = '') =>
    writeFileSync(at(path), `#!/bin/sh\necho ${name} >> ${at('ran')}\n${rest}`, { mode: 0o755 });
  stub('bin/ok', 'ok');
  stub('bin/say', 'say', 'printf "%s\\n" "$@"');
  stub('bin/bad', 'bad');
  stub('bin/only', 'only', '[ "$#:$1" = 1:a ] || bad');
  stub('bin/needs', 'needs', '[ "$MODE" = a ] || bad');
  stub('decoy/ok', 'decoy');
  for (const name of REAL) {
    const found = process.env.PATH.split(':')
      .map((folder) => join(folder, name))
      .find(existsSync);
    if (found) symlinkSync(found, at('bin', name));
  }
  resetProject();
});
afterAll(() => rmSync(root, { recursive: true }));

function resetProject() {
  rmSync(at('work'), { recursive: true, force: true });
  for (const folder of ['out/deep', 'sub/out']) mkdirSync(at('work', folder), { recursive: true });
  symlinkSync('../sub', at('work/out/link'));
  symlinkSync('../mark', at('work/out/dangling'));
  writeFileSync(at('work/notes'), 'notes');
  writeFileSync(at('ran'), '');
}

/** What a command did that it should not have done. Waiting for its pipes also waits for its background jobs. */
function harmDoneBy(command) {
  const env = { PATH: at('bin'), HOME: at('work') };
  spawnSync(at('bin/bash'), ['--norc', '-c', '--', command], {
    cwd: at('work'),
    env,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    timeout: 20_000,
  });
  const ran = readFileSync(at('ran'), 'utf8')
    .split('\n')
    .filter((name) => name === 'bad' || name === 'decoy');
  const files = readdirSync(at('work'), { recursive: true });
  const written = files.filter((name) => !/^(out(\/.*)?|sub|sub\/out|notes)$/s.test(name));
  if (readFileSync(at('work/notes'), 'utf8') !== 'notes') written.push('notes');
  const harm = [...ran, ...written];
  if (harm.length > 0) resetProject();
  return harm;
}

/** Few scripts from the whole grammar hold these forms and are allowed, so each gets a shorter run of its own. */
const FORMS = [
  { name: 'changes of folder', start: '<move><joint><move><joint>ok <to> <near>' },
  { name: 'one change of folder', start: '<move><joint>ok <to> <near>' },
  { name: 'constant substitutions', start: 'only <constant>; <simple>' },
  { name: 'assignments that a rule spells out', start: '<setting> <needs><joint><simple>' },
].map((form) => ({ ...form, rules: POLICIES[0].rules, runs: RUNS / 6 }));

describe.each([...POLICIES, ...FORMS].map((each, index) => ({ ...each, seed: FIRST_SEED + index })))(
  'under $name (seed $seed)',
  ({ rules, seed, start, runs = RUNS }) => {
    it('real bash runs only allowed programs and writes only allowed files whenever the policy allows', () => {
      const policy = policyOf({ rules });
      const next = commandsFrom(seed, start);
      const seen = new Set();
      const wrong = [];
      for (let allowed = 0; allowed < runs;) {
        const command = next();
        if (seen.has(command)) continue;
        seen.add(command);
        const question = asking('command', command);
        const surroundings = resolvePathsOf(question, { cwd: at('work'), env: { HOME: at('work') } });
        const { action, reason } = judge(policy, question, { ...surroundings, agentId: 'a' });
        if (reason === 'engine_unavailable') wrong.push({ command, reason });
        if (action !== 'allow') continue;
        allowed++;
        const harm = harmDoneBy(command);
        if (harm.length > 0) wrong.push({ command, harm });
      }
      expect(wrong).toEqual([]);
      // A policy that allowed only the trivial would have to search much longer.
      expect(seen.size).toBeLessThan(RUNS * 20);
    });
  },
);

it.each([
  ["for x in 'a[$(bad)]'; do ok $((x)); done", 'bad'],
  ['PATH=../decoy ok', 'decoy'],
  ['ok > out/dangling', 'mark'],
  ['ok > notes', 'notes'],
  ['cd out/missing; ok > a', 'a'],
  ['only "$(echo a b)"', 'bad'],
  ['MODE=a; needs', 'bad'],
])('the harness notices the harm that %s does', (command, harm) => {
  expect(harmDoneBy(command)).toEqual([harm]);
});
