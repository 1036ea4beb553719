import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { STILL_MS } from '#terminal/reading/silent-wait';
import { watch } from '../../../../test/support/watched.js';

const started = [];
afterAll(() => Promise.all(started.map((program) => program.end())));

async function start(argv) {
  const program = await watch({ argv });
  started.push(program);
  const file = (name) => existsSync(join(program.cwd, name)) && readFileSync(join(program.cwd, name), 'utf8');
  const write = async (answer, deadlineMs) => {
    const [step] = program.agent.stepsForAnswer(answer);
    await program.until(() => !step.obstacle());
    return step.send(deadlineMs);
  };
  return { ...program, write, got: () => program.until(() => file('got')) };
}
const bash = (script) => ['bash', '-c', script];
const node = (script) => [process.execPath, '-e', script];
const SERVE = `net.createServer().listen(0, '127.0.0.1');`;

describe('a program that stands still', () => {
  it.concurrent.each([
    ['asks behind a pipe', bash(`(printf 'Install? [Y/n] '; read a) | tail -5`), 'bash', true],
    ['last printed a line that ends as a prompt does', bash(`echo 'By Sam <sam@a.test>'; head -1`), 'head', true],
    ['has printed nothing', ['cat'], 'cat', true],
    ['last printed a percentage', bash(`printf '100%%'; read -n1`), 'bash', false],
    ['reads in an event loop', node(`console.log('Ready'); process.stdin.resume()`), 'node', false],
    ['is the child of an event loop', node(`child_process.execFile('head', ['-1', '/dev/tty'])`), 'head', true],
    ['is behind a relay', ['script', '-qc', 'head -1 | tail', '/dev/null'], 'head', false],
    ['has a full screen and a timer', bash(String.raw`printf '\033[?1049h~\n~\033[H'; read -n1 -t 600`), 'bash', false],
    ['has a session of its own', ['setsid', '-w', 'head', '-1'], 'head', true],
  ])('reaches a person when it %s', async (_, argv, name, takesText) => {
    const { next } = await start(argv);
    expect(await next()).toMatchObject({
      kind: 'other',
      summary: expect.stringMatching(`^${name} is waiting`),
      takesText,
    });
  });

  it.concurrent.each([
    ['a server', node(`${SERVE} process.stdin.resume(); console.log('Routes loaded:')`)],
    ['a server with a thread that reads', node(`${SERVE} fs.read(0, () => {}); process.stdout.write('Routes loaded')`)],
    [
      'a server that reads while it is still starting',
      node(`fs.read(0, () => {}); process.stdout.write('Routes loaded');
        for (const end = Date.now() + 200; Date.now() < end; ); ${SERVE}`),
    ],
    ['a watcher', node(`fs.watch('.'); process.stdin.setRawMode(true).resume(); console.log('Files loaded:')`)],
    ['a poller', node(`setInterval(() => {}, 60000); process.stdin.resume(); console.log('Jobs loaded:')`)],
    ['a build', node(`child_process.spawn('sleep', ['600']); process.stdin.resume(); console.log('Steps loaded:')`)],
    ['a build behind a relay', ['script', '-qc', 'echo loaded; sleep 600', '/dev/null']],
    ['a shell with a prompt of its own', bash(`PS1='loaded ~ ' exec bash --norc -i`)],
  ])('is no prompt when it is %s', async (_, argv) => {
    const { shows, agent, seen } = await start(argv);
    await shows('loaded');
    await sleep(STILL_MS + 500);
    await agent.refresh();
    expect(seen.prompts.map(({ question }) => question.summary)).toEqual([]);
  });

  it.concurrent('is answered from afar, and is raised again at its next read', async () => {
    const { next, answer, got } = await start(bash('read a; read b; echo "$a,$b" >got'));
    for (const text of ['one', 'two']) {
      await next();
      await answer({ text });
    }
    expect(await got()).toBe('one,two\n');
  });
});

describe('an answer', () => {
  const READLINE = `readline.createInterface(process.stdin, process.stdout).question`;

  it.concurrent.each([
    [
      'a line editor that also serves',
      node(`${SERVE} ${READLINE}('Go? [y/N] ', (a) => fs.writeFileSync('got', a))`),
      'y',
    ],
    [
      'a line that is read behind a relay',
      ['script', '-qc', `bash -c 'read -p "Go? (yes/no) " a; printf $a >got'`, '/dev/null'],
      'yes',
    ],
    [
      'a line that is read by the byte beside a job',
      ['sh', '-c', 'sleep 600 & printf "Go? [y/N] "; read a; printf $a >got'],
      'y',
    ],
    ['a pause', bash(`read -s -p 'Press Enter to continue...' a; printf "<$a>" >got`), '<>'],
  ])('is entered whole at %s', async (_, argv, expected) => {
    const { next, answer, got } = await start(argv);
    await next();
    await answer({ choice: 'allow' });
    expect(await got()).toBe(expected);
  });

  it.concurrent.each([
    ['a line editor', bash('read -e -p "Name: " a; printf "$a" >got')],
    ['a shell that reads by the byte', ['sh', '-c', 'printf "Name: "; read a; printf "$a" >got']],
    ['the same without echo', ['sh', '-c', 'stty -echo; printf "Word: "; read a; printf "$a" >got']],
  ])('that is long reaches %s whole', async (_, argv) => {
    const { next, answer, got } = await start(argv);
    const text = 'é 密 and a long name '.repeat(12).trim();
    await next();
    await answer({ text });
    expect(await got()).toBe(text);
  });

  it.concurrent.each([
    ['is busy', 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 40); draw()'],
    ['listens', 'setTimeout(draw, 40)'],
  ])('reaches a field whole that %s between erasing its line and drawing it again', async (_, later) => {
    const field = String.raw`let text = ''; const draw = () => process.stdout.write('Name: ' + text);
      console.log('New project'); draw();
      process.stdin.setRawMode(true).on('data', (key) => {
        if (key == '\r') return fs.writeFileSync('got', text);
        text += key; process.stdout.write('\r\x1b[K'); ${later};
      })`;
    const { next, answer, got, seen } = await start(node(field));
    await next();
    await answer({ text: 'mint' });
    expect(await got()).toBe('mint');
    expect(seen.prompts).toHaveLength(1);
  });

  it.concurrent('of one key is not added to when the question is erased and asked again', async () => {
    const script = String.raw`let keys = ''; const ask = () => process.stdout.write('Next? (yes/no) ');
      console.log('Files'); ask();
      process.stdin.setRawMode(true).on('data', (key) => {
        if ((keys += key).length > 1) fs.writeFileSync('got', keys);
        process.stdout.write('\r\x1b[K'); setTimeout(ask, 500);
      })`;
    const { next, answer, got } = await start(node(script));
    for (const choice of ['allow', 'deny']) {
      expect((await next()).subject).toBe('Next? (yes/no)');
      await answer({ choice });
    }
    expect(await got()).toBe('yn');
  });

  it.concurrent('is reported as cut short when the program takes only its start', async () => {
    const { next, write, got } = await start(bash('read -n2 -p "Code? " a; read -t 1 b; echo "$a,$b" >got'));
    await next();
    expect(await write({ text: 'abcd' }, 20_000)).toBe('some');
    expect(await got()).toBe('ab,\n');
  });

  it.concurrent('is taken back when nothing reads it', async () => {
    const watchOnly = `$| = 1; print 'Go? [y/N] '; vec($in, 0, 1) = 1; select($in, undef, undef, undef)`;
    const script = `perl -e "$0"; until [ -e go ]; do sleep 0.05; done; read -t 0.1 a; echo "<$a>" >got`;
    const { next, write, got, cwd } = await start([...bash(script), watchOnly]);
    await next();
    expect(await write({ choice: 'allow' }, 300)).toBe('none');
    writeFileSync(join(cwd, 'go'), '');
    expect(await got()).toBe('<>\n');
  });
});
