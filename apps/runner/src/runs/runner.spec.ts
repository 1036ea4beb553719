import { Life, Time } from '../../../../test/simulation/time.js';
import { Runner } from './runner.js';

/** How long a shutdown takes for a runner that hosts one run. */
async function shutdownMs({ releaseAtMs, hookMs }) {
  const time = new Time();
  const clock = new Life(time);
  const runner = new Runner({
    clock,
    entropy: { token: () => 'hosting' },
    log: { debug() {}, info() {} },
    supervisor: { facts: async () => ({ epoch: 1, leftToDialog: [] }) },
    capacity: null,
    environment: {},
    ledgers: { endOrphans: async () => undefined, open: () => ({ close() {} }) },
    runHook: () => new Promise((resolve) => clock.after(hookMs, () => resolve({ outcome: 'succeeded', output: '' }))),
  });
  const call = { name: 'tidy', event: 'run_ended' };
  await runner.prepare({ runId: 'run', plan: { agents: [], hooks: [call], secrets: [] } });
  if (hookMs) await runner.runHook({ runId: 'run', hosting: 'hosting', number: 1, call });
  if (releaseAtMs) clock.after(releaseAtMs, () => void runner.release({ runId: 'run' }));

  const start = time.now;
  let tookMs;
  void runner.shutDown().then(() => (tookMs = time.now - start));
  await new Promise(setImmediate);
  while (await time.step(start + 60_000));
  return tookMs;
}

it.each([
  ['until the supervisor releases its runs', { releaseAtMs: 1000 }, 1000],
  ['five seconds for a supervisor that does not', {}, 5000],
  ['for a hook however long it runs, and five seconds more', { hookMs: 20_000 }, 25_000],
])('a runner that shuts down waits %s', async (_, situation, expectedMs) => {
  expect(Math.abs((await shutdownMs(situation)) - expectedMs)).toBeLessThanOrEqual(40);
});
