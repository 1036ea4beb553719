import fc from 'fast-check';
import { Dictionary } from './dictionary.js';

const letters = (minLength, maxLength) => fc.string({ unit: fc.constantFrom(...'abcdefgh'), minLength, maxLength });
const covered = (text, spans) => [...text].map((_, at) => spans.some(({ start, end }) => start <= at && at < end));

it('finds what a search at every position finds, and the word that the text ends in the middle of', () => {
  const cases = fc
    .integer({ min: 1, max: 20 })
    .chain((shortest) => fc.array(letters(shortest, 24), { minLength: 1, maxLength: 4 }))
    .chain((words) => {
      const part = fc.tuple(fc.constantFrom(...words), fc.nat(30)).map(([word, length]) => word.slice(0, length));
      return fc.tuple(fc.constant(words), fc.array(fc.oneof(part, letters(0, 20)), { maxLength: 8 }));
    });
  fc.assert(
    fc.property(cases, ([words, parts]) => {
      const text = parts.join('');
      const starts = [...text].map((_, at) => at);
      const expected = starts.flatMap((start) =>
        words.filter((word) => text.startsWith(word, start)).map((word) => ({ start, end: start + word.length })),
      );
      const begins = (start) =>
        words.some((word) => word.length > text.length - start && word.startsWith(text.slice(start)));
      const found = new Dictionary(words, []).search(text);
      expect(covered(text, found.spans)).toEqual(covered(text, expected));
      expect(text.length - found.unfinished).toBe(starts.find(begins) ?? text.length);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
