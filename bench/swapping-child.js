// usage: swapping-child.js LEAST_MS MOST_MS SECONDS LOG
// One thread is blocked reading, while another swaps the question in place. Logs which one was up at each answer.
import { appendFileSync, readSync, writeSync } from 'node:fs';
import { isMainThread, Worker, workerData } from 'node:worker_threads';

const QUESTIONS = ['Keep it? [y/N] ', 'Wipe it? [y/N] '];
/** Without these, a slow pace would have each question answered long before its swap. */
const QUICK_TURNS = 100;

if (isMainThread) {
  const [least, most, seconds, log] = process.argv.slice(2);
  const shown = new Int32Array(new SharedArrayBuffer(4));
  new Worker(import.meta.filename, { workerData: { shown, least: Number(least), most: Number(most), seconds } });
  for (const buffer = Buffer.alloc(64); ;) {
    const answer = buffer.toString('utf8', 0, readSync(0, buffer)).trim();
    appendFileSync(log, answer === (Atomics.load(shown, 0) === 0 ? 'y' : 'n') ? 'right\n' : 'wrong\n');
  }
} else {
  const { shown, least, most, seconds } = workerData;
  const sleeper = new Int32Array(new SharedArrayBuffer(4));
  for (let turn = 0, endsAt = Date.now() + seconds * 1000; Date.now() < endsAt; turn++) {
    writeSync(1, `\r\x1b[K${QUESTIONS[turn % 2]}`);
    Atomics.store(shown, 0, turn % 2);
    Atomics.wait(sleeper, 0, 0, turn < QUICK_TURNS ? 10 : least + Math.random() * (most - least));
  }
  process.kill(process.pid, 'SIGKILL');
}
