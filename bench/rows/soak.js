import { setTimeout as sleep } from 'node:timers/promises';
import { ALLOW_ALL, quantile, usageOf, withServer } from '../stage.js';
import { launchMany } from './sessions.js';

const SOAK_MS = 30 * 60_000;
const STEADY = 'for ((n = 0; ; n++)); do seq 50; read -p "#$n Proceed? [y/N] "; sleep 0.2; done';
const BRIEF = ['bash', '-c', 'read -p "Go on? [y/N] "'];

/** Twenty agents ask without end, while short runs come and go and a person answers them. The first fifth is warm-up. */
export async function* soak() {
  const samples = await withServer({}, async (server) => {
    await launchMany(server, 20, 20, STEADY, ALLOW_ALL);
    const taken = [];
    for (const endsAt = Date.now() + SOAK_MS; Date.now() < endsAt; await sleep(500)) {
      await server.launch({}, { argv: BRIEF });
      for (const { id, status } of await server.api('/api/prompts')) {
        if (status === 'pending') await server.api(`/api/prompts/${id}/answer`, { decision: 'allow' });
      }
      taken.push(usageOf(server.pids.runner));
    }
    return taken;
  });
  const fifth = (index, key) =>
    quantile(
      samples.slice((index * samples.length) / 5, ((index + 1) * samples.length) / 5).map((usage) => usage[key]),
      0.5,
    );
  for (const [key, measure, unit] of [
    ['megabytes', 'Memory', 'MB'],
    ['files', 'Open files', 'files'],
  ]) {
    yield {
      measure: `${measure} in the last six minutes of thirty`,
      unit,
      value: fifth(4, key),
      baseline: ['in minutes seven to twelve', fifth(1, key)],
      atMostTimes: 1.1,
    };
  }
}
