import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withServer } from '../stage.js';

const CHILD = fileURLToPath(new URL('../swapping-child.js', import.meta.url));
const PROGRAMS = 20;
const SECONDS = 30;
/** How long each question stays, in ms. */
const PACES = [
  [1, 10],
  [500, 550],
  [1, 3000],
];
const RULES = [
  { name: 'keep', match: { questions: ['Keep *'] }, action: 'allow' },
  { name: 'wipe', match: { questions: ['Wipe *'] }, action: 'deny' },
];

export async function* swaps() {
  for (const [least, most] of PACES) {
    const reads = await withServer({}, async ({ cwd, launch, ended }) => {
      const log = join(cwd, 'reads');
      writeFileSync(log, '');
      const command = { argv: [process.execPath, CHILD, `${least}`, `${most}`, `${SECONDS}`, log] };
      const runs = [];
      while (runs.length < PROGRAMS)
        runs.push(await launch({ policies: { repeat_window: '1ms', rules: RULES } }, command));
      await Promise.all(runs.map(ended));
      return readFileSync(log, 'utf8').split('\n').filter(Boolean);
    });
    yield {
      measure: `Answers read at the wrong one of two questions, swapped every ${least} to ${most} ms`,
      unit: `of ${reads.length}`,
      value: reads.filter((read) => read === 'wrong').length,
    };
  }
}
