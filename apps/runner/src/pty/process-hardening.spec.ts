import { spawnSync } from 'node:child_process';

const BUILT = new URL('../../../../dist/apps/runner/src/pty/process-hardening.js', import.meta.url);
const PR_GET_DUMPABLE = 3;

// A listener of its own would hide the debugger's, so the script learns of the signal from a child's exit instead.
const script = (isHardened: boolean) => `
  import { execFile } from 'node:child_process';
  import inspector from 'node:inspector';
  import koffi from 'koffi';
  import { hardenProcess } from '${BUILT.href}';
  if (${isHardened}) hardenProcess();
  const dumpable = koffi.load('libc.so.6').func('int prctl(int)')(${PR_GET_DUMPABLE});
  const deadline = Date.now() + 10_000;
  const look = () => {
    if (!${isHardened} && !inspector.url() && Date.now() < deadline) return setImmediate(look);
    console.log(JSON.stringify({ dumpable, debugger: inspector.url() !== undefined }));
  };
  execFile('sh', ['-c', 'kill -USR1 $PPID'], look);`;

it.each([
  [false, { dumpable: 1, debugger: true }],
  [true, { dumpable: 0, debugger: false }],
])('with hardening %s, a process of the same user finds %j', (isHardened, expected) => {
  const args = ['--inspect-port=0', '--input-type=module', '-e', script(isHardened)];
  expect(JSON.parse(spawnSync(process.execPath, args, { encoding: 'utf8' }).stdout)).toEqual(expected);
});
