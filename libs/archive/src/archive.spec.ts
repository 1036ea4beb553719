import { chain, GENESIS_HASH } from '#journal';
import { exportLines } from './export-lines.js';
import { screensOf } from './screens.js';

describe('a recording that stops before its process', () => {
  const CAST = '{"version":2,"width":20,"height":5}\n[1,"o","one"]\n[2,"o"," two"]\n';
  const screens = (text, cut) =>
    screensOf(
      { recording: async () => [Buffer.from(text)] },
      { recording: { name: 'a' }, segments: [], cut },
      [1500, 2000, 2001],
    );

  it.each([
    ['failed', CAST, 'failed', /failed/],
    ['was capped', CAST, 'capped', /size cap/],
    ['was capped, and is still live', `${CAST}[2,"m","truncated"]\n`, undefined, /size cap/],
  ])('has no screen after its last frame if it %s', async (_, text, cut, why) => {
    expect(await screens(text, cut)).toEqual([
      { text: 'one' },
      { text: 'one two' },
      { why: expect.stringMatching(why) },
    ]);
  });
});

it("leaves out of a live run's export the deliveries that came after its events were read", async () => {
  const entries = [{ deliveryId: 'r-w1', at: 1 }];
  const archive = {
    runId: 'r',
    async *events() {
      yield chain({ seq: 0, hash: GENESIS_HASH }, ['{"runId":"r","seq":1,"type":"RunStarted","v":1}']);
      entries.push({ deliveryId: 'r-w2', at: 2 });
    },
    async *ledger() {
      yield* entries;
    },
  };
  const [lines, warnings] = [[], []];
  for await (const line of exportLines(archive, { wrote: () => undefined, warn: (text) => warnings.push(text) }))
    lines.push(JSON.parse(line));
  expect([lines.slice(2), warnings]).toEqual([[{ ledger: entries[0] }, { end: { events: 1 } }], []]);
});
