import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { isolate, runIsolatedHook } from './isolated-hook.js';

let root;
const at = (path) => join(root, path);
function script(path, text = 'exit 0') {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(at(path), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  return at(path);
}
const PATH = '/usr/bin:/bin';

beforeEach(() => {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-hook-')));
  script('work/check');
  script('safe/check');
});
afterEach(() => rmSync(root, { recursive: true }));

it.each([
  ['its program', () => [at('work/check')]],
  ["its interpreter's script", () => ['sh', at('work/check')]],
  ["an option's value", () => ['sh', `--rcfile=${at('work/check')}`]],
  ['the target of a link', () => (symlinkSync('../work/check', at('safe/in')), [at('safe/in')])],
  ['a link to a file elsewhere', () => (symlinkSync(at('safe'), at('work/out')), [at('work/out/check')])],
])('refuses a hook if the workspace holds %s', (_, argv) => {
  expect(() => isolate(argv(), [at('work')], { PATH })).toThrow(`An agent that works in ${at('work')} could change`);
});

it.each([
  ['#!/bin/sh\r\nexit 0\r\n', 'has Windows line endings'],
  ['#! /no/python -u\n', 'is a script for /no/python, which was not found'],
])('says why the script %j cannot start', (text, why) => {
  writeFileSync(at('safe/check'), text);
  expect(() => isolate([at('safe/check')], [], { PATH })).toThrow(why);
});

it('counts all of a checkout as the workspace, unless that is the home folder', () => {
  mkdirSync(at('.git/objects'), { recursive: true });
  writeFileSync(at('.git/HEAD'), 'ref: refs/heads/main\n');
  expect(() => isolate([at('safe/check')], [at('work')], { PATH })).toThrow('could change');
  expect(isolate([at('safe/check')], [at('work')], { PATH, HOME: root }).argv).toEqual([at('safe/check')]);
});

it('takes no program, folder or variable from the workspace', async () => {
  script('safe/check', 'pwd; env; cat');
  const env = { PATH: `.:${at('work')}::${at('safe')}:${PATH}`, BASH_ENV: at('work/check'), API_KEY: 'k', HOME: root };
  const hook = { argv: ['check'], workspaces: [at('work')], timeoutMs: 30_000, payload: { subject: '$(id)' } };
  const { outcome, output } = await runIsolatedHook(hook, env);
  expect([outcome, output.split('\n')]).toEqual([
    'succeeded',
    expect.arrayContaining(['/', `PATH=${at('safe')}:${PATH}`, `HOME=${root}`, '{"subject":"$(id)"}']),
  ]);
  expect(output).not.toMatch(/BASH_ENV|API_KEY/);
});

it.each([
  ['not_started', ['no-such-hook'], 30_000],
  ['timed_out', ['sleep', '600'], 20],
  ['failed', ['sh', '-c', 'kill -9 $$'], 30_000],
])('is %s for %j', async (outcome, argv, timeoutMs) => {
  expect(await runIsolatedHook({ argv, workspaces: [], timeoutMs, payload: {} }, { PATH })).toMatchObject({ outcome });
});
