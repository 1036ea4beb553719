import stringWidth from 'string-width';
import { clipped, wrapped } from './rows.js';

it('lets no character make a row wider than the terminal', () => {
  const all = Array.from({ length: 0x20100 }, (_, code) => String.fromCodePoint(code));
  const wide = all.filter((character) => stringWidth(character) > 1);
  expect(wide).toEqual(expect.arrayContaining(['日', '🚀', '⌚']));
  expect(wide.filter((character) => wrapped(character.repeat(3), 5).some(({ text }) => stringWidth(text) > 5))).toEqual(
    [],
  );
}, 60_000);

it('wraps wide text under a margin with nothing left out, and clips it to one row', () => {
  expect(wrapped('日本語🚀ab', 8, { margin: '> ' }).map(({ text }) => text)).toEqual(['> 日本語', '> 🚀ab']);
  expect(clipped('日本語🚀ab', 8).text).toBe('日本語…');
});

it('leaves room for a terminal that draws an emoji and its skin tone apart', () => {
  expect(wrapped('👍🏽x', 4).map(({ text }) => text)).toEqual(['👍🏽', 'x']);
});
