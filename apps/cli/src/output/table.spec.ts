import { stripVTControlCharacters } from 'node:util';
import { Table } from './table.js';

const newTable = () => new Table({ NAME: (name) => name, END: () => '|' });
const linesOf = async (table, names) => (await table.lines(names)).map(stripVTControlCharacters);

it('aligns wide characters, emoji and combining marks by the columns that they take', async () => {
  expect(await linesOf(newTable(), ['日本語', '🚀', '👨‍👩‍👧', '🇯🇵', 'cafe\u0301', 'plain'])).toEqual([
    'NAME    END',
    '日本語  |',
    '🚀      |',
    '👨‍👩‍👧      |',
    '🇯🇵      |',
    'cafe\u0301    |',
    'plain   |',
  ]);
});

it('gives the headings once, with the first item, and never narrows a column', async () => {
  const table = newTable();
  expect(await linesOf(table, [])).toEqual([]);
  expect(await linesOf(table, ['a'])).toEqual(['NAME  END', 'a     |']);
  expect(await linesOf(table, ['日本語'])).toEqual(['日本語  |']);
  expect(await linesOf(table, ['b'])).toEqual(['b       |']);
});
