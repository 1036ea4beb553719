import { once } from 'node:events';
import { watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { quantile, timed, until, withServer } from '../stage.js';
import { launchMany } from './sessions.js';

const AGENTS = Number(process.env.BENCH_AGENTS ?? 2000);
const SAMPLE = 50;
const SURVIVORS = AGENTS / 4;
const REPEATS = 3;
const ASK = 'read -p "Go on? [y/N] "';
/** Lets the work that the launches before have caused come to an end. */
const SETTLE_MS = 5000;

const allWaiting = (server, count) => until(async () => (await server.api('/api/prompts')).length === count, 1000);

/** The median time from the request to the program's first write. */
async function launchMs(server, then) {
  const times = [];
  const folder = watch(server.cwd);
  for (let count = 0; count < SAMPLE; count++) {
    const began = async () => {
      while ((await once(folder, 'change'))[1] !== 'began');
    };
    const argv = ['bash', '-c', `echo >> began; ${then}`];
    times.push(await timed(() => Promise.all([began(), server.launch({}, { argv })])));
    await sleep(50);
  }
  folder.close();
  return quantile(times, 0.5);
}

export async function* launches() {
  const [first, last] = await withServer({ split: true }, async (server) => {
    // Agents that leave at once, so that the first ones do not pay for cold code.
    for (let round = 0; round < REPEATS; round++) await launchMs(server, 'exit');
    const early = await launchMs(server, ASK);
    await launchMany(server, AGENTS - 2 * SAMPLE, 500, ASK);
    await allWaiting(server, AGENTS - SAMPLE);
    await sleep(SETTLE_MS);
    return [early, await launchMs(server, ASK)];
  });
  const measure = `Launching the last of ${AGENTS.toLocaleString('en')} agents`;
  yield { measure, unit: 'ms', value: last, baseline: ['the first', first], atMostTimes: 1.2 };
}

/** From the kill until a prompt that was open before it has taken its answer. */
async function returnMs(server) {
  const { id } = (await server.api('/api/prompts')).at(-1);
  const { runner } = server.pids;
  await sleep(SETTLE_MS);
  return timed(async () => {
    process.kill(runner, 'SIGKILL');
    // A request that is sent before the next runner listens may wait for its timeout, so none is waited for.
    let isBack = false;
    await until(() => {
      void server
        .api('/api/runners')
        .then((runners) => (isBack ||= runners.length > 0 && server.pids.runner !== runner))
        // One may still be waiting when the server is stopped.
        .catch(() => undefined);
      return isBack;
    }, 50);
    await server.api(`/api/prompts/${id}/answer`, { decision: 'allow' });
  });
}

export async function* takeover() {
  const [few, many] = await withServer({ split: true }, async (server) => {
    const median = async (count) => {
      await launchMany(server, count + REPEATS - 1, 100, ASK);
      await allWaiting(server, count + REPEATS - 1);
      const times = [];
      for (let repeat = 0; repeat < REPEATS; repeat++) times.push(await returnMs(server));
      return quantile(times, 0.5);
    };
    return [await median(1), await median(SURVIVORS)];
  });
  const measure = `A killed runner's return with ${SURVIVORS} sessions`;
  yield { measure, unit: 'ms', value: many, baseline: ['with one', few], atMost: 3000 };
}
