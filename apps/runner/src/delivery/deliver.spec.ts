import { deliver } from './deliver.js';

it('gives up on a screen that is not ready after one second, however long each look takes', async () => {
  let now = 0;
  const clock = { now: () => now, after: (ms, then) => ((now += ms), setImmediate(then), () => undefined) };
  const send = () => Promise.reject(new Error('Nothing may be written.'));
  const running = {
    process: { refresh: async () => (now += 100), stepsForLine: () => [{ afterMs: 0, ready: () => false, send }] },
    prompts: { open: null },
    calls: { heldPrompt: () => undefined },
  };
  const target = { running: () => running, snapshot: () => ({ time: now, epoch: 1, process: 1, prompt: null }) };
  const order = { epoch: 1, process: 1, input: { promptId: null, line: 'hello' } };
  expect(await deliver(order, target, { clock })).toEqual({ verdict: 'not_written', reason: 'not_accepted' });
  expect(now).toBeGreaterThanOrEqual(1000);
  expect(now).toBeLessThan(1300);
});
