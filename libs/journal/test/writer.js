// A process that appends three events a commit to one stream, and prints the outcome of each.
// Arguments: the compiled journal's folder, the file, the stream, the number of commits.
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const [compiled, file, stream, commits] = process.argv.slice(2);
const { chain, GENESIS_HASH } = await import(`${compiled}/chain.js`);
const { SqliteJournal } = await import(`${compiled}/sqlite-journal.js`);

const journal = SqliteJournal.open(file);
let last = { seq: 0, hash: GENESIS_HASH };
while (last.seq < 3 * Number(commits)) {
  const events = chain(last, Array(3).fill(JSON.stringify({ pid: process.pid, padding: 'x'.repeat(300) })));
  const outcome = await journal.append(stream, { events }).catch((error) => error.code);
  if (outcome === 'appended') last = events.at(-1);
  else if (outcome === 'conflict') last = (await journal.read(stream, last.seq + 1, 3)).at(-1);
  else await sleep(5);
  writeSync(1, `${outcome} ${last.seq}\n`);
}
await journal.close();
