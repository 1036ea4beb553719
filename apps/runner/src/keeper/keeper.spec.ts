import { spawn } from 'node:child_process';
import {
  closeSync,
  existsSync,
  fstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DataFolder } from '#platform/data-folder';
import { Notes } from '#platform/notes';
import { isAlive, until } from '../../../../test/support/belay.js';
import { endProcess } from '../pty/orphans.js';
import { Pty } from '../pty/pty.js';
import { Keeper } from './keeper.js';
import { KeptOutput } from './kept-output.js';
import { NoteFile } from './note-file.js';
import { listenAt } from './sockets.js';

/** One built keeper for each version of the protocol. None is ever replaced. */
const KEEPERS = fileURLToPath(new URL('../../../../test/fixtures/keepers', import.meta.url));
const log = { error() {} };
let data, attached, terminals;

beforeEach(() => {
  (data = new DataFolder(mkdtempSync(join(tmpdir(), 'belay-keeper-')), {})).ensureExists();
  attached = [];
  terminals = [];
});
afterEach(() => {
  for (const keeper of attached) keeper.close();
  // A runner that leaves its terminals also ends. Here they would keep the test's process alive.
  for (const { output } of terminals) output.destroy();
  rmSync(data.path, { recursive: true });
});

const attach = async (aloneMs = 60_000) =>
  attached[attached.push(await Keeper.attach({ data, runnerId: 'main', aloneMs, log })) - 1];
const textOf = (name) => existsSync(join(data.path, name)) && readFileSync(join(data.path, name), 'utf8');

/** With `isResumed` it takes over what was launched before. A terminal that is not `read` is left as a dead runner's. */
function launch(keeper, argv, { isResumed = false, read = true } = {}) {
  const run = keeper.notesOf('run');
  const seen = { run, text: '', exit: undefined };
  const options = { argv, cwd: data.path, env: { PATH: process.env.PATH }, size: { cols: 80, rows: 24 } };
  const listener = { data: (bytes) => (seen.text += bytes), exit: (exit) => (seen.exit = exit) };
  const pty = new Pty(options, listener, { keeper, notes: run.at('process'), isResumed });
  terminals.push(pty);
  if (isResumed) pty.goOn();
  if (!read) pty.pause();
  return Object.assign(seen, { pid: pty.pid });
}

it.each(readdirSync(KEEPERS))(
  'takes output, an exit code and notes from the keeper %s, which then leaves',
  async (file) => {
    const socket = listenAt(data.keeperSocket('main'));
    const { pid } = spawn(process.execPath, [join(KEEPERS, file), data.keeperSocket('main'), '60000'], {
      stdio: ['ignore', 'ignore', 'inherit', socket],
    });
    closeSync(socket);
    const first = await attach();
    const before = launch(first, ['sh', '-c', 'until [ -e go ]; do sleep 0.02; done; echo bye; exit 9'], {
      read: false,
    });
    before.run.set('note', 'kept');
    before.run.flush();
    first.close();
    writeFileSync(join(data.path, 'go'), '');
    await until('the exit', () => !isAlive(before.pid));

    const second = await attach();
    expect([second.pid, second.leftRunIds]).toEqual([pid, ['run']]);
    const after = launch(second, [], { isResumed: true });
    await until('its report', () => after.exit);
    expect([after.text, after.exit, after.run.get('note')]).toEqual(['bye\r\n', { exitCode: 9, signal: null }, 'kept']);
    after.run.clear();
    second.close();
    await until('the keeper to leave', () => !isAlive(pid));
  },
);

it('starts a program as a fork without a keeper does', async () => {
  writeFileSync(
    join(data.path, 'plain'),
    'stty -g; stty size; grep -E "^Sig(Ign|Blk)" /proc/self/status; ls /proc/$$/fd </dev/tty; kill $$',
    {
      mode: 0o755,
    },
  );
  const kept = launch(await attach(), ['./plain']);
  const forked = { text: '', exit: undefined };
  const options = { argv: ['./plain'], cwd: data.path, env: { PATH: process.env.PATH }, size: { cols: 80, rows: 24 } };
  new Pty(options, { data: (bytes) => (forked.text += bytes), exit: (exit) => (forked.exit = exit) });
  await until('both exits', () => kept.exit && forked.exit);
  // The line's speed and the keys that are switched off are spelt in two ways.
  const flagsOf = ({ text }) => text.replace(/^(\w+:\w+):\w+:(\w+):.*/, '$1:$2');
  expect([flagsOf(kept), kept.exit]).toEqual([flagsOf(forked), { exitCode: null, signal: 'SIGTERM' }]);
  kept.run.clear();
});

it('ends the agents and their daemons if no runner returns, and refuses them meanwhile', async () => {
  const caller = `require('net').connect(${JSON.stringify(data.keeperSocket('main'))}).on('close', () => require('fs').writeFileSync('refused', 'yes')).resume()`;
  const daemon = `(setsid sh -c 'trap "" TERM; echo $$ > daemon; "$0" -e "$1"; exec sleep 600' "$0" "$1" &); exec sleep 600`;
  const keeper = await attach(100);
  const { pid } = launch(keeper, ['sh', '-c', daemon, process.execPath, caller]);
  await until('the refusal', () => textOf('refused'));
  const pids = [pid, Number(textOf('daemon')), keeper.pid];
  expect(pids.filter(isAlive)).toEqual(pids);
  keeper.close();
  await until('all to be gone', () => !pids.some(isAlive));
});

it('ends a process that the next runner does not take over', async () => {
  const first = await attach();
  const { pid } = launch(first, ['sh', '-c', 'trap "" HUP; exec sleep 600']);
  first.close();
  await (await attach()).dropUnclaimed(endProcess);
  expect(isAlive(pid)).toBe(false);
});

describe('the memory that runners share', () => {
  /** Notes in a file, as each of a series of runners opens them. */
  function shared() {
    const held = new Map();
    const { fd } = new NoteFile(undefined, () => undefined, log);
    const open = () => {
      const file = new NoteFile(fd, () => undefined, log);
      const store = { read: () => file.read(), write: (...args) => file.write(...args) };
      return Notes.in({ ...store, hold: (key, fds) => held.set(key, fds), take: (key) => held.get(key) });
    };
    return { fd, open };
  }

  it('has the notes of each whole flush, and stays small', () => {
    const { fd, open } = shared();
    const notes = open();
    notes.at('a/b').set('c', { d: 1 });
    notes.at('gone').set('too', 1);
    for (let count = 1; count <= 5000; count++) {
      notes.set('count', `${count} ${'x'.repeat(1000)}`);
      if (count === 4999) notes.at('gone').clear();
      notes.flush();
    }
    writeSync(fd, '\n[["/count","torn"],["/a', fstatSync(fd).size);
    const next = open();
    next.set('later', true);
    next.flush();
    const last = open();
    expect([last.names, last.at('a/b').get('c'), last.get('count').slice(0, 5)]).toEqual([
      ['a/b', 'count', 'later'],
      { d: 1 },
      '5000 ',
    ]);
    expect(fstatSync(fd).blocks * 512).toBeLessThan(100_000);
  });

  it('has what was read just as a runner died, and what it had not handled, once each', () => {
    const { open } = shared();
    const notes = open();
    const output = KeptOutput.create(notes);
    const { inbox, took } = output.intake('terminal');
    took(inbox.write('one two '), Buffer.alloc(100));
    output.pass('terminal', 4, 'shown', Buffer.from('ONE '));
    notes.flush();
    inbox.write('three');
    for (const next of [KeptOutput.left(open()), KeptOutput.left(open())])
      expect([`${next.intake('terminal').left()}`, `${next.since('shown').bytes}`]).toEqual(['two three', 'ONE ']);
  });
});
