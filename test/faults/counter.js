// Asks numbered questions, and writes down every byte that it reads and when. usage: counter.js COUNT LOG
import { appendFileSync, readSync, writeSync } from 'node:fs';

const [count, log] = process.argv.slice(2);
const buffer = Buffer.alloc(256);
const sleeper = new Int32Array(new SharedArrayBuffer(4));

for (let number = 1; number <= Number(count); number++) {
  writeSync(1, `${number % 3 === 0 ? 'Drop' : 'Keep'} item ${number}? [y/N] `);
  const read = buffer.toString('utf8', 0, readSync(0, buffer));
  appendFileSync(log, `${JSON.stringify({ number, read, at: Date.now() })}\n`);
  Atomics.wait(sleeper, 0, 0, 60);
}
// Whatever still comes was meant for no question.
appendFileSync(log, `${JSON.stringify({ done: true })}\n`);
for (let length; (length = readSync(0, buffer));) {
  appendFileSync(log, `${JSON.stringify({ stray: buffer.toString('utf8', 0, length) })}\n`);
}
