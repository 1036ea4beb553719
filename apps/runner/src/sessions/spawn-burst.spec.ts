import { tmpdir } from 'node:os';
import { spawnerIn } from '../../../../test/support/spawner.js';

it('lets the event loop turn between any two launches of a burst', async () => {
  const spawn = spawnerIn(tmpdir());
  const spec = {
    argv: ['cat'],
    cwd: tmpdir(),
    env: { PATH: process.env.PATH },
    adapter: 'generic',
    size: { cols: 80, rows: 24 },
    patterns: [],
    secrets: [],
  };
  const listener = { opened() {}, closed() {}, activity() {}, output() {}, exited() {} };
  let turn = 0;
  let counting = setImmediate(function count() {
    turn++;
    counting = setImmediate(count);
  });

  const launched = await Promise.all(
    Array.from({ length: 12 }, async () => ({ agent: await spawn(spec, listener), turn })),
  );
  clearImmediate(counting);
  await Promise.all(launched.map(({ agent }) => agent.stop().then(() => agent.dispose())));

  expect(new Set(launched.map((each) => each.turn)).size).toBe(12);
});
