import { VirtualClock } from '#terminal/recording/virtual-clock';
import { AppendNotifier } from './append-notifier.js';

function setUp() {
  const clock = new VirtualClock();
  const emitted = [];
  return { clock, emitted, notifier: new AppendNotifier(clock, (one) => emitted.push(one)) };
}

it("tells of each run's appends once and together, even while more keep coming", () => {
  const { clock, emitted, notifier } = setUp();
  notifier.add('a', 1);
  notifier.add('b', 2);
  clock.advanceTo(20);
  notifier.add('a', 3);
  expect(emitted).toEqual([]);
  clock.advanceTo(30);
  notifier.add('a', 4);
  clock.advanceTo(1000);
  expect(emitted).toEqual([
    { runId: 'a', tookMs: [1, 3] },
    { runId: 'b', tookMs: [2] },
    { runId: 'a', tookMs: [4] },
  ]);
});

it('tells at once when flushed, and not again', () => {
  const { clock, emitted, notifier } = setUp();
  notifier.add('a', 1);
  notifier.flush();
  expect(emitted).toHaveLength(1);
  clock.advanceTo(1000);
  expect(emitted).toHaveLength(1);
});
