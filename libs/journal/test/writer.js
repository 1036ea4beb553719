// A process that appends three events a commit to one stream, and prints the outcome of each.
// Arguments: the file, the stream, the number of commits.
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { chain, GENESIS_HASH } from '#journal';
import { SqliteJournal } from '#journal/sqlite/sqlite-journal';

const [file, stream, commits] = process.argv.slice(2);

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
