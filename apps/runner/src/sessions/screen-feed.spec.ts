import { systemClock } from '#platform/system';
import { Screen } from '#terminal';
import { ScreenFeed } from './screen-feed.js';

const SLOW = `${'\x1b#8'.repeat(300)}\x1bcdone`;

function fed() {
  const screen = new Screen({ cols: 1000, rows: 128 });
  const heard = { output: '', isBehind: false };
  const feed = new ScreenFeed(screen, {
    drawn: (bytes) => (heard.output += Buffer.from(bytes).toString()),
    behind: (isBehind) => (heard.isBehind = isBehind),
  });
  return { screen, heard, feed, drawn: () => new Promise((resolve) => feed.afterwards(resolve)) };
}

it('draws a question at once while another screen is behind, which holds its program back and loses nothing', async () => {
  const [slow, other] = [fed(), fed()];
  slow.feed.add(Buffer.from(SLOW));
  other.feed.add(Buffer.from('Go on?'));
  expect([other.screen.text(), other.heard.isBehind, slow.heard.isBehind]).toEqual(['Go on?', false, true]);
  await slow.drawn();
  expect([slow.screen.text(), slow.heard]).toEqual(['done', { output: SLOW, isBehind: false }]);
});

it('makes only the last of the resizes that wait together, after the output before them', async () => {
  const { feed, heard, drawn } = fed();
  const made = [];
  feed.add(Buffer.from(SLOW));
  for (const number of [1, 2, 3]) feed.resize(() => made.push([number, heard.output === SLOW]));
  await drawn();
  expect(made).toEqual([[3, true]]);
});

it('passes on all the output of a stopped program, even what there is no time to draw', async () => {
  const { feed, heard, screen } = fed();
  const output = SLOW.repeat(20);
  feed.add(Buffer.from(output));
  await feed.finish({ ...systemClock, after: (_, work) => systemClock.after(0, work) });
  expect([heard.output === output, screen.isFrozen]).toEqual([true, true]);
});
