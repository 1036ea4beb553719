import fc from 'fast-check';
import { Screen } from './screen.js';

function terminal(cols = 40, rows = 6) {
  const replies = [];
  const screen = new Screen({ cols, rows }, (reply) => replies.push(reply));
  const write = (...chunks) => Buffer.concat(chunks.map((chunk) => screen.write(Buffer.from(chunk)))).toString();
  return { screen, replies, write };
}

const bytesOf = (text) => [...Buffer.from(text)].map((byte) => [byte]);

describe('the screen', () => {
  it('gives a wide character two cells and no space', () => {
    const { screen, write } = terminal();
    write('rm 資料\x1b[1;8H.txt');
    expect(screen.text()).toBe('rm 資料.txt');
  });

  it('joins a wrapped line, also where a wide character did not fit', () => {
    const { screen, write } = terminal(10);
    write('123456789資料 and then more');
    expect(screen.line(screen.cursor.row, screen.cursor.col)).toMatchObject({
      text: '123456789資料 and then more',
      whole: true,
    });
  });

  it('shows nothing beyond its width after a shrink', () => {
    const { screen, write } = terminal();
    write('\x1b[?1049hleft and right');
    screen.resize({ cols: 4, rows: 6 });
    expect(screen.text()).toBe('left');
  });

  it('is not held up by a huge repeat count or a sequence that never ends', () => {
    const { screen, write } = terminal();
    expect(write('x\x1b[2147483647b\x1b[2147483647S')).toBe('x\x1b[1000b\x1b[1000S');
    write('\x1b[H\x1b]0;', ...Array(50).fill('a'.repeat(10_000)), '\x07after');
    expect([screen.text(), screen.title]).toEqual(['after', '']);
  });

  it('draws a hidden cursor for a late viewer', () => {
    const { screen, write } = terminal();
    write('\x1b[?25l\x1b[?2004hhello');
    const late = terminal();
    late.write(screen.drawing());
    expect([late.screen.text(), late.screen.cursor, late.screen.bracketedPaste]).toEqual([
      'hello',
      screen.cursor,
      true,
    ]);
  });
});

describe('what viewers get', () => {
  it.each([
    ['the cursor position', '\x1b[6n', '\x1b[1;2R'],
    ['the same with an eight-bit introducer', '\u009b6n', '\x1b[1;2R'],
    ['the same with a control inside it', '\x1b[6\0n', '\x1b[1;2R'],
    ['the status', '\x1b[5n', '\x1b[0n'],
    ['the device attributes', '\x1b[c', '\x1b[?1;2c'],
    ['a mode', '\x1b[?2026$p', '\x1b[?2026;2$y'],
    ['the size', '\x1b[18t', '\x1b[8;6;40t'],
    ['the foreground', '\x1b]10;?\x1b\\', '\x1b]10;rgb:ffff/ffff/ffff\x1b\\'],
    ['a palette colour', '\x1b]4;196;?\x07', '\x1b]4;196;rgb:ff/00/00\x1b\\'.replace(/(?<=[:/])(..)/g, '$1$1')],
    ['a setting', '\x1bP$qr\x1b\\', '\x1bP1$r1;6r\x1b\\'],
  ])('leaves out a query for %s, which is answered once however it is cut', (_, query, reply) => {
    for (const chunks of [[`a${query}b`], bytesOf(`a${query}b`)]) {
      const { replies, write } = terminal();
      expect(write(...chunks)).toBe('ab');
      expect(replies).toEqual([reply]);
    }
  });

  it.each([
    ['the kitty keyboard', '\x1b[>7u\x1b[?u\x1b[=1;1u'],
    ['modifyOtherKeys', '\x1b[>4;2m'],
    ['the clipboard', '\x1b]52;c;aGk=\x07\x1b]52;c;?\x1b\\'],
    ['the version', '\x1b[>0q'],
    ['the answerback', '\x05'],
    ['reports of theme and size', '\x1b[?2031h\x1b[?2048h'],
  ])('leaves out %s', (_, sequence) => {
    expect(terminal().write(...bytesOf(`a${sequence}b`))).toBe('ab');
  });

  it('keeps all that draws', () => {
    const drawing =
      'é\x1b[1;31m資\x1b[0m\r\n\x1b[?1049h\x1b[?25l\x1b7\x1b[2;3r\x1b]0;title\x07\x1b]8;;http://a\x1b\\\x1b(B\x1b[2 q';
    expect(terminal().write(...bytesOf(drawing))).toBe(drawing);
  });

  it('never makes a terminal reply, and does not depend on the chunking', () => {
    const pieces = [
      '\x1b',
      '[',
      ']',
      'P',
      '\\',
      '6',
      'n',
      'c',
      '?',
      ';',
      '11',
      '$',
      'p',
      'q',
      'm',
      '\x07',
      '\x18',
      '\0',
      '\r',
      'é',
      '\u009b',
      '\x1b[6n',
      '\x1b[',
    ];
    const output = fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: 'max' }).map((parts) => parts.join(''));
    const property = fc.property(output, (text) => {
      const [whole, cut, viewer] = [terminal(), terminal(), terminal()];
      const shown = whole.write(text);
      expect(cut.write(...bytesOf(text))).toBe(shown);
      expect(cut.replies).toEqual(whole.replies);
      viewer.write(shown);
      expect(viewer.replies).toEqual([]);
    });
    fc.assert(property, { seed: 20261225, numRuns: 600 });
  });
});

describe('what a program can make a screen cost', () => {
  it.each([
    ['written', (marks) => marks],
    ['repeated', (marks) => `${marks}\x1b[3b`],
  ])('a cell takes no more combining marks than its limit, when they are %s', (_, printed) => {
    const screen = new Screen({ cols: 20, rows: 2 });
    screen.write(Buffer.from(printed(`e${'\u0301'.repeat(20_000)}`)));
    expect(screen.cells(0, 0, 1)).toBe(`e${'\u0301'.repeat(31)}`);
    expect(screen.text().length).toBeLessThanOrEqual(4 * 32);
  });

  it('the cells of a large terminal are shorter', () => {
    const screen = new Screen({ cols: 1000, rows: 128 });
    screen.write(Buffer.from(`e${'\u0301'.repeat(50)}`));
    expect(screen.text()).toBe('e\u0301\u0301');
  });

  it.each(['S', 'T', 'L', 'M'])('more than a screenful of %s empties the screen, and one row does not', (final) => {
    const after = (count) => {
      const screen = new Screen({ cols: 20, rows: 2 });
      screen.write(Buffer.from(`a\r\nb\x1b[H\x1b[${count}${final}`));
      return screen.text().trim().length;
    };
    expect([after(999), after(1)]).toEqual([0, 1]);
  });

  it.each(['\x1bc', '\x1b[2J', '\u009b2J', '\x1b#8', '\x1b[999S', '\x1b[999L', '\x1b[?1049h', 'x\x1b[999b'])(
    'each %j is a step of its own',
    (sequence) => {
      const steps = new Screen({ cols: 20, rows: 2 }).steps(Buffer.from(sequence.repeat(5)));
      expect([...steps]).toHaveLength(5);
    },
  );
});
