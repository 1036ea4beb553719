import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { QUEUED_BYTES_MAX, QUEUED_WRITES_MAX } from './input-queue.js';
import { LINE_BYTES_MAX } from './libc.js';
import { HAS_PROC, statusOf } from './proc.js';
import { Pty } from './pty.js';
import { terminateTree, ProcessGroupTree } from './process-tree.js';
import { endOrphan, processIdentity } from './orphans.js';

const PATIENT = 60_000;
const withProc = HAS_PROC ? describe : describe.skip;

let cwd;
let started;

beforeEach(() => {
  cwd = realpathSync(mkdtempSync(join(tmpdir(), 'belay-pty-')));
  started = [];
});

afterEach(async () => {
  await Promise.all(started.map((pty) => pty.stop()));
  rmSync(cwd, { recursive: true });
});

async function until(holds) {
  while (!holds()) await sleep(5);
}

function launch(argv, env = {}) {
  const chunks = [];
  const exits = [];
  const text = () => Buffer.concat(chunks).toString();
  const pty = new Pty(
    { argv, cwd, env: { PATH: process.env.PATH, ...env }, size: { cols: 80, rows: 24 } },
    { data: (bytes) => chunks.push(bytes), exit: (exit) => exits.push({ ...exit, text: text() }) },
  );
  started.push(pty);
  return {
    pty,
    text,
    exits,
    shows: (part) => until(() => text().includes(part)),
    ended: () => until(() => exits.length > 0).then(() => exits[0]),
  };
}

const bash = (script, env = {}) => launch(['bash', '-c', script], env);
const node = (script) => launch([process.execPath, '-e', script]);
const touch = (name) => writeFileSync(join(cwd, name), '');
const exists = (name) => existsSync(join(cwd, name));
const contents = (name) => readFileSync(join(cwd, name), 'utf8');
const alive = (pid) => statusOf(pid)?.zombie === false;
const awaitFile = (name) => `until [ -e ${name} ]; do sleep 0.01; done`;

async function pidIn(name) {
  await until(() => exists(name) && contents(name).endsWith('\n'));
  return Number(contents(name));
}

it('keeps a flood whole and in order for a listener that drains as it takes a piece', async () => {
  const chunks = [];
  let isDraining = false;
  await new Promise((exit) => {
    const data = (bytes) => {
      chunks.push(bytes);
      if (isDraining) return;
      isDraining = true;
      started[0].drain();
      isDraining = false;
    };
    const options = { argv: ['seq', '300000'], cwd, env: { PATH: process.env.PATH }, size: { cols: 80, rows: 24 } };
    started.push(new Pty(options, { data, exit }));
  });
  const lines = Buffer.concat(chunks).toString().trim().split('\r\n');
  expect([lines.length, lines.findIndex((line, at) => line !== String(at + 1))]).toEqual([300_000, -1]);
});

describe('starting', () => {
  it('reports an exit code or a signal, never both', async () => {
    expect(await bash('exit 7').ended()).toMatchObject({ exitCode: 7, signal: null });
    expect(await bash('kill -KILL $$').ended()).toMatchObject({ exitCode: null, signal: 'SIGKILL' });
  });

  it('refuses a missing program, and an argument that the system would cut short', () => {
    expect(() => launch(['no-such-agent'])).toThrow(/"no-such-agent" was not found.*Install it/);
    expect(() => launch(['echo', 'a\0b'])).toThrow(/NUL/);
  });

  it("passes on no variable of Belay's or of the outer terminal", async () => {
    const outer = { BELAY_TOKEN: 't', NATS_SERVER: 'n', COLUMNS: '9', LINES: '9', TMUX: 'x', TERM: 'dumb', MINE: '1' };
    const { text } = await launch(['env'], outer).ended();
    expect(text.trim().split('\r\n').sort()).toEqual([
      'MINE=1',
      `PATH=${process.env.PATH}`,
      `PWD=${cwd}`,
      'TERM=xterm-256color',
    ]);
  });

  it('erases whole UTF-8 characters', async () => {
    const agent = bash('head -n1 > line');
    await agent.pty.write('aé\x7fb\r', PATIENT);
    await agent.ended();
    expect(contents('line')).toBe('ab\n');
  });

  it('sets the size and changes it', async () => {
    const agent = bash('stty size; read; stty size');
    await agent.shows('24 80');
    agent.pty.resize({ cols: 100, rows: 30 });
    await agent.pty.write('\r', PATIENT);
    expect((await agent.ended()).text).toContain('30 100');
  });

  it('keeps the terminal of a program that has redirected all its streams', async () => {
    const agent = bash('exec </dev/null &>/dev/null; sleep 0.1; echo back > /dev/tty');
    expect(await agent.ended()).toEqual({ exitCode: 0, signal: null, text: 'back\r\n' });
  });
});

withProc('descriptors', () => {
  it('reach neither another agent nor a child process', async () => {
    launch(['cat']);
    const { text } = await bash('ls -1 /proc/$$/fd; true').ended();
    expect(text).toBe('0\r\n1\r\n2\r\n');
    expect(execFileSync('ls', ['-l', '/proc/self/fd'], { encoding: 'utf8' })).not.toMatch(/ptmx|pts/);
  });

  it('are all closed after an exit', async () => {
    await launch(['true']).ended();
    const before = readdirSync('/proc/self/fd').length;
    await Promise.all(Array.from({ length: 10 }, () => launch(['true']).ended()));
    expect(readdirSync('/proc/self/fd').length).toBeLessThanOrEqual(before);
  });
});

describe('output', () => {
  const numbers = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\r\n`).join('');

  it('is complete when the exit is reported', async () => {
    const exits = await Promise.all(Array.from({ length: 20 }, () => launch(['seq', '30000']).ended()));
    expect(exits.filter(({ text }) => text !== numbers(30_000))).toHaveLength(0);
  });

  it('is complete when the program exits during a pause', async () => {
    const agent = launch(['seq', '100']);
    agent.pty.pause();
    expect((await agent.ended()).text).toBe(numbers(100));
  });

  it('is held back by a pause, handed over by a drain, and flows again after it', async () => {
    const agent = bash(`printf one; touch printed; ${awaitFile('go')}; printf two; touch again; read`);
    agent.pty.pause();
    await until(() => exists('printed'));
    expect(agent.text()).toBe('');
    agent.pty.drain();
    expect(agent.text()).toBe('one');
    touch('go');
    await until(() => exists('again'));
    expect(agent.text()).toBe('one');
    agent.pty.resume();
    await agent.shows('onetwo');
  });

  it('keeps its order through pauses and drains', async () => {
    const agent = launch(['seq', '200000']);
    for (let turn = 0; agent.exits.length === 0; turn++) {
      agent.pty[['pause', 'drain', 'resume', 'drain', 'resume'][turn % 5]]();
      await sleep(0);
    }
    expect(agent.text() === numbers(200_000)).toBe(true);
  });

  it('cannot hold a drain for ever', async () => {
    const agent = launch(['yes']);
    await agent.shows('y');
    const before = agent.text().length;
    agent.pty.drain();
    expect(agent.text().length - before).toBeLessThan(1024 * 1024);
  });
});

describe('writing', () => {
  async function deafUntilGo(then) {
    const agent = bash(`stty raw -echo; echo ready; ${awaitFile('go')}; ${then}`);
    await agent.shows('ready');
    return agent;
  }

  it('makes its first attempt before returning', async () => {
    const agent = launch(['cat']);
    void agent.pty.write('echoed', PATIENT);
    while (agent.text() === '') agent.pty.drain();
    expect('echoed').toContain(agent.text());
  });

  it('sends large writes whole and in order', async () => {
    const agent = await deafUntilGo('head -c 300000 > got');
    const parts = ['a', 'b', 'c'].map((letter) => letter.repeat(100_000));
    const writes = Promise.all(parts.map((part) => agent.pty.write(part, PATIENT)));
    touch('go');
    expect(await writes).toEqual(['all', 'all', 'all']);
    await agent.ended();
    expect(contents('got') === parts.join('')).toBe(true);
  });

  it('never sends later what was not taken by its deadline', async () => {
    const agent = await deafUntilGo('head -n1 > got');
    const first = agent.pty.write('a'.repeat(500_000), 200);
    expect(await agent.pty.write('b', 10)).toBe('none');
    expect(await first).toBe('some');
    touch('go');
    expect(await agent.pty.write('c\n', PATIENT)).toBe('all');
    await agent.ended();
    expect(contents('got')).toMatch(/^a+c\n$/);
    expect(contents('got').length).toBeLessThan(500_000);
  });

  it('bounds its queue, and settles it at the exit', async () => {
    const agent = await deafUntilGo('exit');
    const first = agent.pty.write('a'.repeat(500_000), PATIENT);
    expect(await agent.pty.write(Buffer.alloc(QUEUED_BYTES_MAX), 10 * PATIENT)).toBe('none');
    const queued = Array.from({ length: QUEUED_WRITES_MAX - 1 }, () => agent.pty.write('b', 10 * PATIENT));
    expect(await agent.pty.write('c', 10 * PATIENT)).toBe('none');
    touch('go');
    expect(await first).toBe('some');
    expect(new Set(await Promise.all(queued))).toEqual(new Set(['none']));
  });

  it('does not touch the terminal that reuses its descriptor', async () => {
    const old = launch(['true']);
    await old.ended();
    const next = bash('read line; echo "got $line"; stty size');
    expect(await old.pty.write('stale\r', PATIENT)).toBe('none');
    old.pty.resize({ cols: 10, rows: 10 });
    await next.pty.write('fresh\r', PATIENT);
    await next.ended();
    old.pty.drain();
    expect(next.text()).toBe('fresh\r\ngot fresh\r\n24 80\r\n');
    expect(old.pty.state().reading).toBe('no');
  });

  it('refuses a line that the terminal would cut, also when it comes in parts', async () => {
    const agent = bash('head -n2 > got');
    const longest = 'x'.repeat(LINE_BYTES_MAX);
    expect(await agent.pty.write(`${longest}y\r`, PATIENT)).toBe('none');
    expect(await agent.pty.write(`yy\x16\n${longest}\r`, PATIENT)).toBe('none');
    expect(await agent.pty.write(longest, PATIENT)).toBe('all');
    expect(await agent.pty.write('y', PATIENT)).toBe('none');
    expect(await agent.pty.write(`\r${longest}\n`, PATIENT)).toBe('all');
    await agent.ended();
    expect(contents('got')).toBe(`${longest}\n${longest}\n`);
  });
});

withProc('the state of the terminal', () => {
  it.each([
    ['a line prompt', 'echo ready; read', { echo: true, canonical: true, reading: 'yes' }],
    ['a secret prompt', 'echo ready; read -s', { echo: false, canonical: true, reading: 'yes' }],
    ['a one-key prompt', 'echo ready; read -n1', { echo: true, canonical: false, reading: 'yes' }],
    ['a grandchild on /dev/tty', 'echo ready; (head -n1 </dev/tty; true) | cat; true', { reading: 'yes' }],
    ['the last of a pipeline job', 'set -m; echo ready; true | head -n1 /dev/tty; true', { reading: 'yes' }],
    ['a prompt with a timeout', 'echo ready; read -t 600', { reading: 'listening' }],
    ['an orphaned reader', '(head -n1 /dev/tty &); echo ready; exec sleep 600', { reading: /yes|unknown/ }],
  ])('shows %s', async (_, script, { reading, ...mode }) => {
    const agent = bash(script);
    await agent.shows('ready');
    await until(() => agent.pty.state().reading.match(reading));
    expect(agent.pty.state()).toMatchObject(mode);
  });

  it.each([
    ['an event loop that watches it', 'process.stdin.resume()', 'listening'],
    ['a thread that reads it', 'fs.read(0, () => {})', 'yes'],
  ])('shows %s', async (_, script, reading) => {
    const agent = node(`${script}; console.log('ready')`);
    await agent.shows('ready');
    await until(() => agent.pty.state().reading === reading);
    expect(agent.pty.state().canonical).toBe(true);
  });

  it.each([
    ['sleeps', () => bash('echo ready; sleep 600; true')],
    ['reads a pipe', () => bash('echo ready; sleep 600 | cat')],
    ['selects on a pipe', () => bash('echo ready; sleep 600 | read -t 600')],
    ['waits for a timer', () => node("console.log('ready'); setTimeout(() => {}, 600_000)")],
  ])('shows no reader while the program %s', async (_, start) => {
    const agent = start();
    await agent.shows('ready');
    const seen = [];
    await until(() => seen.push(agent.pty.state().reading) > 20 && seen.at(-1) === 'no');
    expect(seen.filter((reading) => reading === 'yes' || reading === 'listening')).toEqual([]);
  });
});

withProc('stopping', () => {
  it('works at once after the start', async () => {
    const agents = Array.from({ length: 10 }, () => launch(['sleep', '600'])).map((agent) => agent.pty.stop());
    const last = launch(['sleep', '600']);
    expect(await Promise.all([...agents, last.pty.stop()])).toEqual(Array(11).fill(true));
    expect(last.exits).toEqual([{ exitCode: null, signal: 'SIGTERM', text: '' }]);
  });

  it('sends one SIGTERM however often it is asked, then SIGKILL', async () => {
    const agent = node(
      "process.on('SIGTERM', () => console.log('term')); console.log('ready'); process.stdin.resume()",
    );
    await agent.shows('ready');
    const first = agent.pty.stop();
    await agent.shows('term');
    expect(await Promise.all([first, agent.pty.stop()])).toEqual([true, true]);
    expect(await agent.pty.stop()).toBe(true);
    expect(agent.exits).toEqual([{ exitCode: null, signal: 'SIGKILL', text: 'ready\r\nterm\r\n' }]);
  });

  it('keeps reading, even if paused, so that the agent can print its way out', async () => {
    const agent = bash("trap 'seq 30000; exit 3' TERM; echo ready; while :; do sleep 0.01; done");
    await agent.shows('ready');
    agent.pty.pause();
    await agent.pty.stop();
    expect(agent.exits).toMatchObject([{ exitCode: 3, text: expect.stringContaining('30000\r\n') }]);
  });

  it('wakes a stopped process to take its SIGTERM', async () => {
    const agent = bash("trap 'exit 4' TERM; kill -STOP $$; read");
    await until(() => statusOf(agent.pty.pid).stopped);
    await agent.pty.stop();
    expect(agent.exits).toMatchObject([{ exitCode: 4 }]);
  });

  it("ends other jobs and descendants' sessions before it reports the exit", async () => {
    const agent = bash(`
      setsid bash -c 'echo $$ > detached; exec sleep 600' &
      set -m
      bash -c 'trap "" TERM HUP; echo $$ > stubborn; exec sleep 600' &
      wait`);
    const pids = [await pidIn('detached'), await pidIn('stubborn')];
    const stopped = agent.pty.stop();
    await agent.ended();
    expect(pids.filter(alive)).toEqual([]);
    expect(await stopped).toBe(true);
  });

  it('ends what an agent left behind when it exited by itself, and nothing else', async () => {
    const bystander = launch(['cat']);
    const agent = bash("trap '' HUP; sleep 600 & echo $! > left");
    await agent.ended();
    const left = await pidIn('left');
    expect(alive(left)).toBe(true);
    expect(await agent.pty.stop()).toBe(true);
    expect([left, bystander.pty.pid].map(alive)).toEqual([false, true]);
    expect(agent.exits).toHaveLength(1);
  });

  it('falls back on the process group', async () => {
    const agent = bash(`trap 'wait; exit' TERM; sleep 600 & echo $! > child; wait`);
    const child = await pidIn('child');
    await until(() => readFileSync(`/proc/${child}/comm`, 'utf8') === 'sleep\n');
    const tree = new ProcessGroupTree(agent.pty.pid);
    void agent.ended().then(() => tree.leaderReaped());
    expect(await terminateTree(tree)).toBe(true);
    expect(alive(child)).toBe(false);
  });
});

withProc('orphans', () => {
  it('are ended with their children', async () => {
    const agent = bash("trap '' HUP; sleep 600 & echo $! > child; wait");
    const child = await pidIn('child');
    await endOrphan(processIdentity(agent.pty.pid));
    expect([agent.pty.pid, child].filter(alive)).toEqual([]);
  });

  it('are not mistaken for a process with the same pid, started at another time or in another boot', async () => {
    const { pty } = launch(['cat']);
    const [pid, startedAt, boot] = processIdentity(pty.pid).split(':');
    for (const other of [`${pid}:1:${boot}`, `${pid}:${startedAt}:earlier`, '', '-1', 'junk']) await endOrphan(other);
    expect(alive(pty.pid)).toBe(true);
  });

  it('have no identity once they are gone', async () => {
    const agent = launch(['true']);
    await agent.ended();
    expect(processIdentity(agent.pty.pid)).toBeNull();
  });
});

it('reports a terminal that cannot be read, and no exit while its program lives', async () => {
  const heard = [];
  const pty = new Pty(
    { argv: ['sh', '-c', 'trap "" HUP; echo up; sleep 600'], cwd, env: process.env, size: { cols: 80, rows: 24 } },
    { data: () => heard.push('data'), failed: (code) => heard.push(code), exit: () => heard.push('exit') },
  );
  started.push(pty);
  await until(() => heard.length > 0);
  // The kernel cannot be made to fail a read, so the stream is failed as Node would fail it.
  pty['output'].destroy(Object.assign(new Error('read ENOMEM'), { code: 'ENOMEM' }));
  await until(() => heard.includes('ENOMEM'));
  expect([heard.includes('exit'), await pty.write('y', PATIENT)]).toEqual([false, 'none']);
});
