import { spawnSync } from 'node:child_process';

const BUILT = new URL('../../../../dist/apps/runner/src/pty/process-hardening.js', import.meta.url);
const PR_GET_DUMPABLE = 3;

// A listener of its own would hide the debugger's, so the script learns of the signal from a child's exit instead.
const script = (isAloof: boolean) => `
  import { execFile } from 'node:child_process';
  import inspector from 'node:inspector';
  import koffi from 'koffi';
  import { keepAloofFromAgents } from '${BUILT.href}';
  if (${isAloof}) keepAloofFromAgents();
  const dumpable = koffi.load('libc.so.6').func('int prctl(int)')(${PR_GET_DUMPABLE});
  const deadline = Date.now() + 10_000;
  const look = () => {
    if (!${isAloof} && !inspector.url() && Date.now() < deadline) return setImmediate(look);
    console.log(JSON.stringify({ dumpable, debugger: inspector.url() !== undefined }));
  };
  execFile('sh', ['-c', 'kill -USR1 $PPID'], look);`;

it.each([
  [false, { dumpable: 1, debugger: true }],
  [true, { dumpable: 0, debugger: false }],
])('with aloofness %s, a process of the same user finds %j', (isAloof, expected) => {
  const args = ['--inspect-port=0', '--input-type=module', '-e', script(isAloof)];
  expect(JSON.parse(spawnSync(process.execPath, args, { encoding: 'utf8' }).stdout)).toEqual(expected);
});
