import { writeFileSync } from 'node:fs';
import { register } from 'node:module';
import { parseArgs } from 'node:util';
import { GUARDS } from './guards.js';
import { Samples } from './samples.js';

const USAGE = `npm run simulate -- [--seeds COUNT] [--from SEED]   many seeds, stopping at the first failure
npm run simulate -- --seed SEED                     one seed, with all that happens in it
add --plans for only the seeds that run a plan
add --samples FILE to keep short runs that hold each type of event
add --without ${Object.keys(GUARDS).join('|')} to take a guard out`;

const text = { type: 'string' };
const { values } = parseArgs({
  options: { seeds: text, from: text, seed: text, without: text, samples: text, plans: { type: 'boolean' } },
});
const [first, count] = values.seed ? [Number(values.seed), 1] : [Number(values.from ?? 1), Number(values.seeds ?? 500)];
if (!Number.isInteger(first) || !(count > 0) || (values.without && !GUARDS[values.without])) {
  console.error(USAGE);
  process.exit(2);
}
if (values.without) register('./guards.js', import.meta.url, { data: values.without });
const { World } = await import('./world.js');
const { SubmissionWorld, SUBMISSIONS_EVERY } = await import('./submission-world.js');
const { PLAN_EVERY } = await import('./plans.js');

let world;
process.on('unhandledRejection', (error) => world.fail(`unhandled: ${error?.stack}`));
process.on('uncaughtException', (error) => world.fail(`uncaught: ${error?.stack}`));

const totals = { seeds: 0, steps: 0, events: {} };
const samples = new Samples();
seeds: for (let seed = first; seed < first + count; seed++) {
  if (values.plans && seed % PLAN_EVERY !== 0) continue;
  for (const Kind of seed % SUBMISSIONS_EVERY === 0 ? [World, SubmissionWorld] : [World]) {
    world = new Kind(seed, values.seed && console.log);
    await world.play().catch((error) => world.fail(error.stack));
    if (world.failure) {
      const without = values.without ? ` --without ${values.without}` : '';
      console.log(`seed ${seed}: ${world.failure}\nReplay it with: npm run simulate -- --seed ${seed}${without}`);
      process.exitCode = 1;
      break seeds;
    }
    if (values.samples) samples.add(world.journal.store);
    totals.steps += world.time.steps;
    for (const [type, seen] of Object.entries(world.witness.counts))
      totals.events[type] = (totals.events[type] ?? 0) + seen;
  }
  totals.seeds++;
  if (process.stderr.isTTY && totals.seeds % 100 === 0) process.stderr.write(`${totals.seeds}/${count}\r`);
}
if (values.samples) writeFileSync(values.samples, JSON.stringify(samples));
if (!process.exitCode) console.log(JSON.stringify(totals));
