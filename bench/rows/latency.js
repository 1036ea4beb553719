import { existsSync, fdatasyncSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import pty from 'node-pty';
import { ALLOW_ALL, quantile, scratch, SIZE, tmux, tmuxSession, until, withServer } from '../stage.js';
import { colouredLog } from './output.js';

const CHILD = fileURLToPath(new URL('../prompt-child.js', import.meta.url));
const ROUNDS = 500;
const REPEATS = 3;
const PROMPT = /#(\d+) Proceed\? \[y\/N\] ?$/;

/** How long the child waited for each answer from `respond`, in ms. */
async function waits(respond) {
  const file = join(scratch(), 'waits.json');
  await respond([process.execPath, CHILD, `${ROUNDS}`, file], file);
  await until(() => existsSync(file), 200);
  return JSON.parse(readFileSync(file, 'utf8'));
}

function onNewPrompt(answer) {
  let answered;
  return (text) => {
    const id = PROMPT.exec(text)?.[1] ?? answered;
    if (id !== answered) answer();
    answered = id;
  };
}

/** The least that anything which journals first can do. */
function floor([program, ...args], file) {
  const journal = openSync(`${file}.journal`, 'a');
  const child = pty.spawn(program, args, SIZE);
  const check = onNewPrompt(() => {
    writeSync(journal, 'x'.repeat(400));
    fdatasyncSync(journal);
    writeSync(child.fd, 'y\r');
  });
  let tail = '';
  child.onData((text) => check((tail = (tail + text).slice(-64))));
}

function tmuxLoop(argv, file) {
  const target = tmuxSession(argv, 'sleep 1');
  const check = onNewPrompt(() => tmux('send-keys', '-t', target, 'y', 'Enter'));
  while (!existsSync(file)) check(tmux('capture-pane', '-p', '-t', target).trimEnd());
}

const through = (server) => (argv) => server.launch(ALLOW_ALL, { argv });

/** Takes turns, so that the machine's noise is shared. */
async function compare(responders) {
  const samples = Object.fromEntries(Object.keys(responders).map((name) => [name, []]));
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    for (const [name, respond] of Object.entries(responders)) samples[name].push(...(await waits(respond)));
  }
  return (name, share) => quantile(samples[name], share);
}

export async function* latency() {
  const ms = await withServer({}, (embedded) =>
    withServer({ split: true }, (split) =>
      compare({ floor, embedded: through(embedded), split: through(split), tmuxLoop }),
    ),
  );
  for (const [shape, times] of [
    ['embedded', 3],
    ['split', 6],
  ]) {
    yield {
      measure: `Prompt to answer, p50, ${shape}`,
      unit: 'ms',
      value: ms(shape, 0.5),
      baseline: ['the floor', ms('floor', 0.5)],
      atMostTimes: times,
    };
    yield {
      measure: `Prompt to answer, p99, ${shape}`,
      unit: 'ms',
      value: ms(shape, 0.99),
      baseline: ['a tmux poll loop', ms('tmuxLoop', 0.99)],
      atMostTimes: 1,
    };
  }
}

export async function* flood() {
  const argv = ['sh', '-c', 'while :; do cat "$0"; done', colouredLog(20).file];
  for (const split of [false, true]) {
    const [quiet, flooded] = await withServer({ split }, async (server) => {
      const alone = await waits(through(server));
      await server.launch({}, { argv });
      return [alone, await waits(through(server))];
    });
    const measure = `A prompt's wait beside a flood, p99, ${split ? 'split' : 'embedded'}`;
    yield {
      measure,
      unit: 'ms',
      value: quantile(flooded, 0.99),
      baseline: ['when quiet', quantile(quiet, 0.99)],
      atMost: 50,
    };
  }
}
