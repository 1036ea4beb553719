import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pty from 'node-pty';
import { MAIN } from '../../scripts/set-up.js';
import { quantile, scratch, SIZE, tmux, TMUX, until, withServer } from '../stage.js';

const KEYS = 200;
const ROUNDS = 5;
/** A fast typist. Every process on the way has gone to sleep between two keys. */
const KEY_EVERY_MS = 20;
const STARTS = 11;
const TERM = 'xterm-256color';
const ECHOES = ['sh', '-c', 'stty raw -echo; printf ready; exec cat'];

/** A command in a terminal. `shows` resolves to the time at which a text is next printed there. */
function inTerminal([program, ...args], env) {
  const child = pty.spawn(program, args, { ...SIZE, cwd: env.HOME, env: { ...env, TERM } });
  const shows = (text) =>
    new Promise((resolve) => {
      const reading = child.onData((data) => {
        if (!data.includes(text)) return;
        resolve(performance.now());
        reading.dispose();
      });
    });
  return { child, shows, exited: new Promise((resolve) => child.onExit(resolve)) };
}

export async function* echo() {
  const [inTmux, inBelay] = await withServer({}, async ({ env }) => {
    tmux('set', '-g', 'status', 'off');
    const commands = [
      [...TMUX, 'new-session', ...ECHOES],
      [process.execPath, MAIN, 'run', '--', ...ECHOES],
    ];
    const terminals = commands.map((argv) => ({ ...inTerminal(argv, env), waits: [] }));
    await Promise.all(terminals.map(({ shows }) => shows('ready')));
    for (let round = 0; round < ROUNDS; round++) {
      for (const { child, shows, waits } of terminals) {
        for (let key = 0; key < KEYS; key++) {
          await sleep(KEY_EVERY_MS);
          const [shown, typedAt] = [shows('z'), performance.now()];
          child.write('z');
          waits.push((await shown) - typedAt);
        }
      }
    }
    for (const { child } of terminals) child.kill('SIGTERM');
    await Promise.all(terminals.map(({ exited }) => exited));
    return terminals.map(({ waits }) => quantile(waits, 0.5));
  });
  yield {
    measure: "A key's echo through `belay run`",
    unit: 'ms',
    value: inBelay,
    baseline: ['tmux', inTmux],
    atMostTimes: 2,
  };
}

export async function* start() {
  const HOME = scratch();
  const env = { PATH: process.env.PATH, LANG: 'C.UTF-8', HOME, BELAY_DATA: join(HOME, 'data') };
  const commands = [
    [process.execPath, '-e', 'console.log("ready")'],
    [process.execPath, MAIN, 'run', '--', ...ECHOES],
  ];
  const times = commands.map(() => []);
  for (let repeat = 0; repeat < STARTS; repeat++) {
    for (const [at, argv] of commands.entries()) {
      const startedAt = performance.now();
      const { child, shows, exited } = inTerminal(argv, env);
      times[at].push((await shows('ready')) - startedAt);
      child.kill('SIGTERM');
      await exited;
    }
    await stopServerOf(env.BELAY_DATA);
  }
  const [bare, belay] = times.map((each) => quantile(each, 0.5));
  yield {
    measure: "`belay run` to the program's first screen, with no server up",
    unit: 'ms',
    value: belay,
    baseline: ['a bare `node`', bare],
    atMostTimes: 12,
  };
}

async function stopServerOf(data) {
  const { pid } = JSON.parse(readFileSync(join(data, 'servers', 'main.json'), 'utf8'));
  process.kill(pid);
  await until(() => {
    try {
      return /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    } catch {
      return true;
    }
  });
}
