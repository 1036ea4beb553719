import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { exportOf } from './newer-events.js';

const SEEDS = 600;

/** Resolves to what a build's `replay` makes of these events. */
export async function replayOf(user, events) {
  user.write('simulated.jsonl', exportOf(events[0].runId, events));
  return (await user.json('replay', 'simulated.jsonl')).items;
}

/** Stores short runs from a build's simulation, whose faults bring events that real processes seldom do. */
export async function writeSimulated(user, checkout, file) {
  const samples = join(user.root, 'samples.json');
  const simulate = join(checkout, 'test/simulation/simulate.js');
  execFileSync(process.execPath, [simulate, '--seeds', `${SEEDS}`, '--samples', samples]);
  const runs = [];
  for (const events of JSON.parse(readFileSync(samples, 'utf8')))
    runs.push({ events, replayed: await replayOf(user, events) });
  writeFileSync(file, gzipSync(JSON.stringify(runs), { level: 9 }));
}

export const readSimulated = (file) => JSON.parse(gunzipSync(readFileSync(file)).toString());
