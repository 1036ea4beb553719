import { readFileSync } from 'node:fs';
import { until, useInstallation } from '../support/belay.js';
import { inTerminal } from '../support/terminal.js';

const user = useInstallation({ shared: true });
beforeAll(() => user.up());

const KITTY = { '\x1b[?u': '\x1b[?1u', '\x1b]11;?': '\x1b]11;rgb:fdfd/f6f6/e3e3\x1b\\' };
const waitFor = (file) => `until [ -e ${file} ]; do sleep 0.02; done`;
const isStopped = (pid) => /\) T /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
const lastRun = async () => (await user.api('/api/runs'))[0].runId;
const written = (file, text) => until(`${file} to hold ${JSON.stringify(text)}`, () => user.file(file)?.includes(text));
const pidIn = async (file) => Number(await until(file, () => user.file(file)));

it("gives the launcher's terminal every byte, a viewer only what draws, and each query one reply", async () => {
  const script = String.raw`stty raw -echo; echo $TERM > term; cat < /dev/tty > got &
    printf 'ready\033[?u'; ${waitFor('go')}
    printf '\033[>1u\033[>4;2m\033]52;c;aGk=\007\033]11;?\007\033[c\033[?1049h\033[?1000hone\ntwo'; ${waitFor('gone')}
    printf '\033]11;?\007\033[5n'; wait`;
  const env = { ...user.env, TERM: 'xterm-kitty' };
  const launcher = inTerminal(user, ['run', '--name', 'direct', '--', 'bash', '-c', script], { env, answers: KITTY });
  const viewer = await launcher.shows('ready').then(() => inTerminal(user, ['attach', 'direct'], { answers: KITTY }));
  await viewer.shows('ready');
  user.write('go');
  await Promise.all([launcher.shows('two'), viewer.shows('two'), written('got', '?1;2c')]);
  launcher.type('\x1b[13;2u\x1b[93;133u');
  expect(await launcher.exited).toBe(0);
  user.write('gone');
  await written('got', '\x1b[0n');

  const fromTerminal = `${KITTY['\x1b[?u']}${KITTY['\x1b]11;?']}\x1b[?1;2c\x1b[13;2u`;
  expect(user.file('got')).toBe(`${fromTerminal}\x1b]11;rgb:0000/0000/0000\x1b\\\x1b[0n`);
  expect(user.file('term')).toBe('xterm-kitty\n');
  expect(launcher.bytes).toContain('\x1b[>1u\x1b[>4;2m\x1b]52;c;aGk=\x07');
  expect(launcher.bytes).toContain('one\ntwo\x1b[>4m\x1b[?1000l\x1b[?1049l\x1b[<1u\x1b[0m');
  expect(viewer.bytes).not.toMatch(/\x1b(?:\[>|\]52|\]11|\[c)/);

  const holder = await until('the hand', async () => !(await user.api('/api/agents'))[0].hand).then(() =>
    inTerminal(user, ['attach', 'direct', '--hold']),
  );
  await holder.shows('two');
  await until("the program's keyboard modes", () => /\x1b\[>1u.*\x1b\[>4;2m/s.test(holder.bytes));
  await user.json('end', await lastRun());
  await Promise.all([viewer.exited, holder.exited]);
});

it('gives the shell back at Ctrl-Z, and continues the program at fg or when someone attaches', async () => {
  const script = 'echo $$ > pid; echo ready; exec cat > typed';
  const shell = inTerminal(user, ['run', '--name', 'job', '--', 'sh', '-c', script], { inShell: true });
  const pid = await pidIn('pid');
  await shell.shows('ready');
  shell.type('\x1a');
  await shell.shows('Stopped');
  expect(isStopped(pid)).toBe(true);
  shell.type('fg\r');
  await until('the program to go on', () => !isStopped(pid));
  shell.type('back\r');
  await written('typed', 'back\n');

  shell.type('\x1a');
  await until('a second stop', () => shell.text().split('Stopped').length === 3);
  const other = inTerminal(user, ['attach', 'job']);
  await until('the program to go on', () => !isStopped(pid));
  other.type('\x04');
  await other.exited;
  shell.type('fg; exit\r');
  expect(await shell.exited).toBe(0);
});

it('leaves Ctrl-Z to a shell inside, and to a program that reads it as a key', async () => {
  const script = `stty raw -echo; echo raw; head -c 1 > key; sleep 0.3; stty sane; PS1='inner> ' exec bash --norc -i`;
  const shell = inTerminal(user, ['run', '--', 'sh', '-c', script], { inShell: true });
  await shell.shows('raw');
  shell.type('\x1a');
  await shell.shows('inner> ');
  shell.type(`sh -c 'echo $$ > inner; exec sleep 60'\r`);
  const pid = await pidIn('inner');
  shell.type('\x1a');
  await until('the job to stop', () => isStopped(pid));
  shell.type('kill -9 %1; echo "$PS1" > still; wait; exit\r');
  await written('still', 'inner> ');
  expect(user.file('key')).toBe('\x1a');
  await user.json('end', await lastRun());
  process.kill(shell.pid, 'SIGHUP');
});

it.each([
  ['Argument 4', String.raw`"$@" run -- echo $'caf\xe9'`],
  ['The variable NAME', String.raw`NAME=$'caf\xe9' "$@" run -- true`],
  ['The variable CAF?', String.raw`env $'CAF\xc9=1' "$@" run -- true`],
  [
    "This folder's path",
    String.raw`mkdir $'caf\xe9'; cd $'caf\xe9'; env -u PWD "$@" run -- true; e=$?; rmdir "$PWD"; exit $e`,
  ],
])('refuses bytes that are not UTF-8: %s', async (what, script) => {
  const run = user.spawn([], { wrapper: ['bash', '-c', script, 'bash'] });
  expect(await run.exited).toBe(2);
  await until('the message', () => run.stderr.includes(`${what} holds bytes that are not UTF-8`));
});
