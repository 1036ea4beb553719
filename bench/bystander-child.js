// usage: bystander-child.js FILE
// Asks again and again, and adds a line to the file with when it asked and how long it waited for each answer.
import { appendFileSync, readSync, writeSync } from 'node:fs';

const buffer = Buffer.alloc(64);
const sleeper = new Int32Array(new SharedArrayBuffer(4));

for (let round = 0; ; round++) {
  Atomics.wait(sleeper, 0, 0, 5);
  const [at, start] = [Date.now(), performance.now()];
  writeSync(1, `#${round} Proceed? [y/N] `);
  readSync(0, buffer);
  appendFileSync(process.argv[2], `${at} ${performance.now() - start}\n`);
}
