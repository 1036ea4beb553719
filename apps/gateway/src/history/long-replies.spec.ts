import fc from 'fast-check';
import { JsonStream } from './json-stream.js';
import { remoteArchive } from './remote-archive.js';

/** How often the event loop came round, as a supervisor in the same process needs it to. */
async function turnsDuring(work) {
  let turns = 0;
  const count = () => (turns++, (next = setImmediate(count)));
  let next = setImmediate(count);
  await work();
  clearImmediate(next);
  return turns;
}

const textOf = async (reply) => (await new JsonStream(reply).getStream().toArray()).join('');

it('lets others run between the pages of a run, though each is there at once', async () => {
  const projector = {
    whereabouts: async () => ({ head: { stream: 'run', seq: 50, closedAtSeq: 50 }, runnerId: 'main' }),
    stored: async ({ from }) => (from > 50 ? [] : [{ seq: from }]),
  };
  const archive = await remoteArchive({ projector, host: () => ({}) }, 'run');
  const pages = [];
  const turns = await turnsDuring(async () => {
    for await (const page of archive.events()) pages.push(page);
  });
  expect(turns).toBeGreaterThanOrEqual(pages.length);
  expect(pages).toHaveLength(50);
});

it('lets others run while a large reply is made', async () => {
  const story = { casts: [{ frames: Array.from({ length: 4000 }, (_, at) => [at, 'x'.repeat(1000)]) }] };
  expect(await turnsDuring(() => textOf(story))).toBeGreaterThanOrEqual(15);
});

it('streams the same text as JSON.stringify gives', async () => {
  await fc.assert(
    fc.asyncProperty(fc.jsonValue(), fc.jsonValue(), async (one, other) => {
      const reply = { absent: undefined, one, list: [other, { inner: [one] }] };
      expect(await textOf(reply)).toBe(JSON.stringify(reply));
    }),
  );
});
