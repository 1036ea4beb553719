import fc from 'fast-check';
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

it('keeps the colour that a skipped line set, and skips nothing of output that moves the cursor', () => {
  const log = (middle) => Buffer.from(`${'first\r\n'.repeat(5)}${middle}${'next\r\n'.repeat(50)}`);
  const kept = (middle) => Buffer.from(withoutScrolledAway(log(middle), 1, 2)).toString();
  expect(kept('\x1b[1mbold\x1b[0m\x1b[31m')).toBe('first\x1b[0m\x1b[31m\r\nnext\r\nnext\r\n');
  expect(kept('\x1b[2A')).toBe(log('\x1b[2A').toString());
});
