import { DeadlineExceeded, logFailure, pollUntil, retry } from './retry.js';

/** Fires the earliest timer whenever everything else has come to rest. */
function setUp() {
  let now = 0;
  const timers = new Set();
  const fireNext = () => {
    const [next] = [...timers].sort((one, other) => one.at - other.at);
    if (!timers.delete(next)) return;
    now = next.at;
    next.action();
  };
  const clock = {
    now: () => now,
    after(ms, action) {
      const timer = { at: now + ms, action };
      timers.add(timer);
      setImmediate(fireNext);
      return () => timers.delete(timer);
    },
  };
  const logged = [];
  const log = { info: (...line) => logged.push(line), debug: (...line) => logged.push(['debug', ...line]) };
  const failAfter = (ms) => new Promise((_, reject) => clock.after(ms, () => reject(new Error(`failed at ${now}`))));
  return { clock, logged, failAfter, options: { what: 'the test', forMs: 1000, everyMs: 100, clock, log } };
}

it('gives the first success, and logs nothing', async () => {
  const { options, logged, clock, failAfter } = setUp();
  expect(await retry((tries) => (tries < 3 ? failAfter(0) : Promise.resolve(tries)), options)).toBe(3);
  expect([clock.now(), logged]).toEqual([200, []]);
});

it('counts the time that tries take against the deadline, and logs what it gave up on', async () => {
  const { options, logged, failAfter } = setUp();
  await expect(retry(() => failAfter(250), options)).rejects.toThrow('failed at 950');
  expect(logged).toEqual([['Gave up on the test', { tries: 3, error: 'failed at 950' }]]);
});

it('stops waiting for a try that hangs', async () => {
  const { options, clock, logged } = setUp();
  await expect(retry(() => new Promise(() => undefined), options)).rejects.toBeInstanceOf(DeadlineExceeded);
  expect([clock.now(), logged.length]).toEqual([1000, 1]);
});

it('waits out the last try when asked to, and begins no other', async () => {
  const { options, failAfter } = setUp();
  await expect(retry(() => failAfter(700), { ...options, finishLastTry: true })).rejects.toThrow('failed at 1500');
});

it('throws at once an error that earns no other try', async () => {
  const { options, logged, failAfter } = setUp();
  await expect(retry(() => failAfter(10), { ...options, retryIf: () => false })).rejects.toThrow('failed at 10');
  expect(logged).toEqual([]);
});

it("polls until there is a result, gives undefined at the deadline, and passes on the probe's error", async () => {
  const { options, clock, failAfter } = setUp();
  expect(await pollUntil(() => clock.now() >= 300 && 0, options)).toBe(0);
  expect(await pollUntil(() => false, options)).toBeUndefined();
  expect(clock.now()).toBe(1200);
  await expect(pollUntil(() => failAfter(5), options)).rejects.toThrow('failed at 1205');
});

it('leaves a bearable failure in the log', async () => {
  const { options, logged, failAfter } = setUp();
  expect(await failAfter(1).catch(logFailure(options.log, 'Releasing'))).toBeUndefined();
  expect(logged).toEqual([['debug', 'Releasing failed', { error: 'failed at 1' }]]);
});
