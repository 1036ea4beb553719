import { Redactor } from './redactor.js';
import { HELD_MAX, TerminalRedactor } from './terminal-redactor.js';

const redactor = new Redactor(['tulip7-poppy8', 'two words']);

function played(output, size) {
  const stream = new TerminalRedactor(() => redactor);
  let result = '';
  for (let at = 0; at < output.length; at += size) result += stream.push(output.slice(at, at + size));
  return (result + stream.end()).replaceAll('[REDACTED]', '█');
}

it.each([
  [
    'plain output',
    '\x1b[1mhello\x1b[0m 😀 tulip\r\n\x1b]0;title\x07two',
    '\x1b[1mhello\x1b[0m 😀 tulip\r\n\x1b]0;title\x07two',
  ],
  ['a secret', 'a tulip7-poppy8 b two words', 'a █ b █'],
  ['a colour inside a secret', 'tulip\x1b[31m7-poppy8\x1b[0m', '█\x1b[31m\x1b[0m'],
  ['a cursor move in place of a space', 'two\x1b[1Cwords, Bearer\x1b[1Cabcd1234 a', '█\x1b[1C, Bearer\x1b[1C█ a'],
  ['a secret that the program wrapped', '│ tulip7- │\r\n│ poppy8 │', '│ █\r\n │'],
  ['a secret in a window title', '\x1b]0;a tulip7-poppy8\x07b', '\x1b]0;a █\x07b'],
  ['a token', `use ghp_${'a1'.repeat(18)}\r\nnext`, 'use █\r\nnext'],
  ['a header', 'Cookie: a=1; b=2\r\nHost: a', 'Cookie: █\r\nHost: a'],
  ['a quoted phrase', 'PASSWORD="a b  c" next', 'PASSWORD="█" next'],
  ['an open quote before a space', 'PASSWORD=" a" next', 'PASSWORD="█" next'],
  ['a piped password', 'echo hunter2 | sudo -S ls\r\n', 'echo █ | sudo -S ls\r\n'],
  [
    'a private key',
    `-----BEGIN PRIVATE KEY-----\r\n${`${'MIIE0w+/'.repeat(8)}\r\n`.repeat(30)}Ab3=\r\n-----END PRIVATE KEY-----\r\n$ `,
    `█${'\r\n'.repeat(33)}$ `,
  ],
])('%s comes out the same however it is cut into chunks', (_, output, expected) => {
  for (const size of [1, 2, 7, 64, output.length]) expect([size, played(output, size)]).toEqual([size, expected]);
});

it('lets a quiet line through up to its last word, and uses a secret that was learnt meanwhile', () => {
  let current = redactor;
  const stream = new TerminalRedactor(() => current);
  expect([stream.push('Code? tul'), stream.flush(), stream.push('ip7-poppy8\n')]).toEqual([
    '',
    'Code? ',
    '[REDACTED]\n',
  ]);
  current = current.with('violet9');
  expect(stream.push('violet9\r\n')).toBe('[REDACTED]\r\n');
});

it.each(['a', '\x1b]a', 'token=a', '\x1b[m'])(
  'holds a bounded amount of output that starts with %j and never ends',
  (start) => {
    const stream = new TerminalRedactor(() => redactor);
    const released = [start, ...Array((HELD_MAX * 2) / 64).fill('a'.repeat(64))].map((chunk) => stream.push(chunk));
    expect(released.slice(1).join('')).not.toBe('');
  },
);

describe('a secret that ends as it starts', () => {
  const overlapping = new Redactor(['tern-8812-slate']);

  it('is let through once its line ends', () => {
    const stream = new TerminalRedactor(() => overlapping);
    expect(stream.push('\r\ngot tern-8812-slate\r\n')).toBe('\r\ngot [REDACTED]');
    expect(stream.push('done\r\n')).toBe('\r\ndone\r\n');
  });

  it('is still hidden when its end does start it again', () => {
    const stream = new TerminalRedactor(() => overlapping);
    const output = ['tern-8812-slate\r\n', 'rn-88\r\n', '12-slate.\r\n'].map(
      (row) => stream.push(row) + stream.flush(),
    );
    expect(output.join('')).toBe('[REDACTED][REDACTED]\r\n\r\n.\r\n');
  });
});

describe('a known token', () => {
  const token = new Redactor(['k9QwZp41Lm8Rt2Vx7Bn']);

  it.each([1, 7, 64])('is hidden where a redraw prints part of it, in chunks of %i', (size) => {
    const stream = new TerminalRedactor(() => token);
    const chunks = 'k9QwZp41Lm8Rt2Vx7Bn\r\x1b[4CZp41Lm8Rt2Vx done\r\n'.match(new RegExp(`.{1,${size}}`, 'gs'));
    const output = chunks.map((chunk) => stream.push(chunk) + stream.flush()).join('');
    expect(output).toBe('[REDACTED]\r\x1b[4C[REDACTED] done\r\n');
  });

  it('holds back no line that merely ends in characters from its middle', () => {
    expect(new TerminalRedactor(() => token).push('exit 41\r\n')).toBe('exit 41\r\n');
  });
});
