import { VirtualClock } from '#terminal/recording/virtual-clock';
import { AppendNotifier } from './append-notifier.js';

function setUp() {
  const clock = new VirtualClock();
  const told = [];
  return { clock, told, news: new AppendNotifier(clock, (one) => told.push(one)) };
}

it("tells of each run's appends once and together, even while more keep coming", () => {
  const { clock, told, news } = setUp();
  news.add('a', 1);
  news.add('b', 2);
  clock.advanceTo(20);
  news.add('a', 3);
  expect(told).toEqual([]);
  clock.advanceTo(30);
  news.add('a', 4);
  clock.advanceTo(1000);
  expect(told).toEqual([
    { runId: 'a', tookMs: [1, 3] },
    { runId: 'b', tookMs: [2] },
    { runId: 'a', tookMs: [4] },
  ]);
});

it('tells at once when flushed, and not again', () => {
  const { clock, told, news } = setUp();
  news.add('a', 1);
  news.flush();
  expect(told).toHaveLength(1);
  clock.advanceTo(1000);
  expect(told).toHaveLength(1);
});
