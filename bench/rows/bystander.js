import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { WebSocket } from 'ws';
import { ALLOW_ALL, scratch, until, usageOf, withServer } from '../stage.js';

const CHILD = fileURLToPath(new URL('../bystander-child.js', import.meta.url));
const QUIET_MS = 3000;
const LARGEST = { cols: 1000, rows: 1000 };
const WIDE = { cols: 200, rows: 50 };
const FULL_SCREEN = `${'x'.repeat(999)}\n`.repeat(1200);

function fileOf(text) {
  const file = join(scratch(), 'output');
  writeFileSync(file, text);
  return file;
}

const printing = (text, size) => async (server) =>
  server.ended(await server.launch({}, { argv: ['cat', fileOf(text)] }, { size }));

const rules = (count, match) => ({
  policies: { rules: Array.from({ length: count }, (_, at) => ({ name: `r${at}`, match: match(at), action: 'deny' })) },
});

/** The program asks once, so that its policy is used too. */
const launching = (config) => async (server) => {
  const runId = await server.launch(config, { argv: ['bash', '-c', 'read -t 1 -p "Go on? [y/N] "'] });
  await server.ended(runId);
};

const refused = (config, why) => (server) =>
  launching(config)(server).then(
    () => Promise.reject(new Error('The launch was not refused.')),
    (error) => why.test(error.message) || Promise.reject(error),
  );

async function resizing(server) {
  const argv = ['sh', '-c', 'cat "$0"; until [ "$(stty size)" = "33 77" ]; do sleep 0.1; done', fileOf(FULL_SCREEN)];
  const runId = await server.launch({}, { argv, name: 'agent' }, { size: LARGEST });
  await sleep(1000);
  const socket = new WebSocket(`${server.url}/api/ws`, { headers: { authorization: `Bearer ${server.token}` } });
  await once(socket, 'open');
  socket.send(JSON.stringify({ type: 'attach', runId, agentId: 'agent', hold: true }));
  const sizes = Array.from({ length: 600 }, (_, at) => (at % 2 ? LARGEST : { cols: 2, rows: 1 }));
  for (const size of [...sizes, { cols: 77, rows: 33 }]) socket.send(JSON.stringify({ type: 'resize', size }));
  await server.ended(runId).finally(() => socket.terminate());
}

const MARKS = 'one `e` and 60 MB of U+0301';
const printMarks = (server) => printing(`e${'\u0301'.repeat(30e6)}`)(server);
const inputs = () => ({
  '40 KB of `ESC c` at 200×50': printing('\x1bc'.repeat(20_000), WIDE),
  '1.6 MB of `clear` frames at 200×50': printing('\x1b[H\x1b[2J\x1b[3Jframe'.repeat(100_000), WIDE),
  '16 KB of `ESC[2J` at 1000×1000': printing('\x1b[2J'.repeat(4000), LARGEST),
  '600 resizes between 2×1 and 1000×1000': resizing,
  'a launch with 5,000 rules': launching(rules(5000, (at) => ({ paths: [`src/**/m${at}/*.ts`] }))),
  'a launch with 800 regexes': launching(rules(800, (at) => ({ text_regex: `(?i)(run|t${at}){25}` }))),
  'a launch with 500 KB of nested brackets': refused('['.repeat(500_000), /nested too deeply/),
  [MARKS]: printMarks,
});

async function peakMegabytes(pid, work) {
  let peak = 0;
  const timer = setInterval(() => (peak = Math.max(peak, usageOf(pid).megabytes)), 20);
  await work().finally(() => clearInterval(timer));
  return peak;
}

export async function* bystander() {
  for (const split of [false, true]) {
    yield* await withServer({ split }, async (server) => {
      const file = join(scratch(), 'waits');
      const waits = () =>
        (existsSync(file) ? readFileSync(file, 'utf8') : '')
          .split('\n')
          .slice(0, -1)
          .map((line) => line.split(' ').map(Number));
      async function longestWait(work) {
        const from = Date.now();
        await work(server);
        const to = Date.now();
        await until(() => waits().at(-1)[0] > to);
        return Math.max(...waits().flatMap(([at, ms]) => (at + ms >= from && at <= to ? ms : [])));
      }
      await server.launch(ALLOW_ALL, { argv: [process.execPath, CHILD, file] });
      await until(() => waits().length > 100);
      const baseline = ['when quiet', await longestWait(() => sleep(QUIET_MS))];
      const rows = [];
      for (const [input, work] of Object.entries(inputs())) {
        const measure = `A prompt's longest wait beside ${input}, ${split ? 'split' : 'embedded'}`;
        rows.push({ measure, unit: 'ms', value: await longestWait(work), baseline, atMost: 100 });
      }
      return rows;
    });
  }
  const peak = (work) => withServer({}, (server) => peakMegabytes(server.pids.runner, () => work(server)));
  yield {
    measure: `A server's peak memory with ${MARKS}`,
    unit: 'MB',
    value: await peak(printMarks),
    baseline: ['with 60 MB of plain lines', await peak(printing(`${'x'.repeat(99)}\n`.repeat(600_000)))],
  };
}
