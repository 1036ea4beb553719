import { EMPTY } from '../test/conformance.js';
import { chain, GENESIS_HASH, link } from './port/chain.js';
import { readVerified } from './read-verified.js';

const bodies = Array.from({ length: 2_500 }, (_, index) => `{"n":${index}}`);
const events = chain(EMPTY, bodies);

async function verify(stored, after = undefined) {
  const reader = { read: async (_, from, limit) => stored.filter(({ seq }) => seq >= from).slice(0, limit) };
  const pages = [];
  try {
    for await (const page of readVerified(reader, 'a', after)) pages.push(page);
    return { pages };
  } catch (error) {
    return { pages, error };
  }
}

it('links events by the SHA-256 of the previous hash and the body, as sha256sum computes it', () => {
  expect(link(GENESIS_HASH, '"é"')).toBe('d4e877e8f8b146128b686f79762cd0b5608799c23f4e889541266e384ddb8637');
});

it('reads a stream in pages, from its start or from a known event', async () => {
  const { pages, error } = await verify(events);
  expect(error).toBeUndefined();
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.flat()).toEqual(events);
  expect(await verify(events, events[2_497])).toEqual({ pages: [events.slice(2_498)] });
  expect(await verify([])).toEqual({ pages: [] });
});

it.each([
  ['a missing first event', events.slice(1), 'journal_gap', 1],
  ['a gap between pages', events.toSpliced(1_000, 1), 'journal_gap', 1_001],
  ['a changed body', events.with(6, { ...events[6], body: '{"n": 6}' }), 'journal_broken_link', 7],
  ['a changed event with a fitting hash', events.with(6, chain(events[5], ['{}'])[0]), 'journal_broken_link', 8],
])('yields what comes before %s, then throws', async (_, stored, code, seq) => {
  const { pages, error } = await verify(stored);
  expect(error).toMatchObject({ name: 'JournalDamaged', stream: 'a', code, seq });
  expect(pages.flat()).toEqual(stored.slice(0, seq - 1));
});

it('notices a stream that is not the one its reader has seen so far', async () => {
  const { error } = await verify(events, { seq: 3, hash: GENESIS_HASH });
  expect(error).toMatchObject({ code: 'journal_broken_link', seq: 4 });
});
