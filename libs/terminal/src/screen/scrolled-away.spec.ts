import fc from 'fast-check';
import { endOfPlainLog } from './plain-log.js';
import { Screen } from './screen.js';
import { withoutScrolledAway } from './scrolled-away.js';

const SIZE = { cols: 20, rows: 6 };
const PIECES = ['text', 'a line that is long enough to wrap twice over', '界', '\t', '\r', '\n', '\b', '\x1b[K'];
const COLOURS = ['\x1b[31m', '\x1b[1;44m', '\x1b[0m', '\x1b[m', '\x1b[7m'];
const SET_UPS = [
  '',
  '\x1b[?1049h',
  '\x1b[2;4r',
  '\x1b[2;4r\x1b[6H',
  'old\r\n'.repeat(9) + '\x1b[H',
  '\x1b[?7l',
  '\x1b[4h',
];
const line = fc
  .array(fc.constantFrom(...PIECES, ...COLOURS), { maxLength: 4 })
  .map((pieces) => `${pieces.join('')}\r\n`);

function drawn(writes) {
  const screen = new Screen(SIZE);
  for (const text of writes) screen.write(Buffer.from(text));
  const state = { drawing: screen.drawing(), cursor: screen.cursor };
  screen.dispose();
  return state;
}

it('leaves a screen and its scrollback just as if every line of a long log had been drawn', () => {
  const logs = fc.array(line, { minLength: 300, maxLength: 400 });
  fc.assert(
    fc.property(fc.constantFrom(...SET_UPS), logs, fc.constantFrom('', '', '\x1b[3A'), (setUp, lines, move) => {
      const log = [...lines.slice(0, 50), move, ...lines.slice(50), 'Go on? '];
      expect(drawn([setUp, log.join('')])).toEqual(drawn([setUp, ...log]));
    }),
    { seed: 1, numRuns: 60 },
  );
});

it('keeps the colour that a skipped line set', () => {
  const log = Buffer.from(`${'first\r\n'.repeat(5)}\x1b[1mbold\x1b[0m\x1b[31m${'next\r\n'.repeat(50)}`);
  expect(Buffer.from(withoutScrolledAway(log, 1, 2)).toString()).toBe('first\x1b[0m\x1b[31m\r\nnext\r\nnext\r\n');
});

it.each([
  ['moves the cursor', '\x1b[2A'],
  ['asks the terminal something', '\x1b[6n'],
  ['sets the clipboard', '\x1b]52;c;aGk=\x07'],
  ['has an eight-bit control', '\u009b2A'],
  ['changes the character set', '\x0e'],
])('ends the part that may be skipped before a line that %s', (_, middle) => {
  const before = '\x1b[32mfirst\x1b[K\r\n'.repeat(5);
  expect(endOfPlainLog(Buffer.from(`${before}a${middle}\r\nnext\r\n`), 0)).toBe(before.length);
});

it('shows viewers the same of a long log, however it is cut into writes', () => {
  const odd = fc.constantFrom(
    '\x1b]52;c;aGk=\x07',
    '\x1b]52;c;',
    '\x1b[6n',
    '\x1bP',
    '\x1b\\',
    '\x07',
    '\u009d',
    '\x1b',
  );
  const logs = fc.array(fc.oneof({ arbitrary: line, weight: 60 }, odd), { minLength: 200, maxLength: 300 });
  const shown = (writes) => {
    const screen = new Screen(SIZE);
    const bytes = Buffer.concat(writes.map((text) => screen.write(Buffer.from(text))));
    screen.dispose();
    return bytes.toString();
  };
  fc.assert(
    fc.property(logs, (log) => expect(shown([log.join('')])).toBe(shown(log))),
    { seed: 1, numRuns: 60 },
  );
});
