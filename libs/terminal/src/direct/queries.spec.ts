import { jest } from '@jest/globals';
import { systemClock } from '#platform/system';
import { Screen } from '../screen/screen.js';
import { Queries } from './queries.js';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

function program(answerer) {
  const it = { answerer, read: '' };
  const queries = new Queries(
    systemClock,
    () => it.answerer,
    (reply) => (it.read += reply),
  );
  const screen = new Screen(
    { cols: 80, rows: 24 },
    (reply) => queries.fromEmulator(reply),
    (sequence) => queries.printed(sequence),
  );
  return Object.assign(it, { queries, prints: (text) => screen.write(Buffer.from(text)) });
}

it.each(['[6n', '[?6n', '[5n', '[c', '[>c', '[?2004$p', '[18t', 'P$qm\x1b\\', ']10;?;?\x07', ']4;1;?;2;?\x1b\\'])(
  "gives ESC %j the terminal's reply alone, once",
  (query) => {
    const [alone, direct] = [program('emulator'), program('terminal')];
    for (const each of [alone, direct]) each.prints(`\x1b${query}`);
    expect([alone.read === '', direct.read, direct.queries.isReplyDue]).toEqual([false, '', true]);
    const replies = alone.read.split(/(?=\x1b[^\\])/);
    for (const reply of [...replies, ...replies]) direct.queries.fromTerminal(reply);
    jest.runAllTimers();
    direct.queries.terminalLeft();
    expect(direct.read).toBe(alone.read);
  },
);

it('answers for a silent terminal only what every terminal answers, and drops the late reply', () => {
  const it = program('terminal');
  it.prints('\x1b]11;?\x07\x1b[6n');
  jest.runAllTimers();
  it.queries.fromTerminal('\x1b[9;9R');
  expect([it.read, it.queries.isReplyDue]).toEqual(['\x1b[1;1R', false]);
});

it('waits for a launcher that has yet to attach, and answers once it is gone', () => {
  const it = program('awaited');
  it.prints('\x1b[6n');
  jest.advanceTimersByTime(10_000);
  expect(it.read).toBe('');
  it.answerer = 'emulator';
  jest.runAllTimers();
  expect(it.read).toBe('\x1b[1;1R');
});

it.each(['P>|y\x1b\\', ']52;c;y\x07', ']ly\x1b\\', '[1n', '[12t', '[?1y', '[2;1x', '[I', '[121;1:3u'])(
  'drops ESC %j, which the program has not asked for',
  (report) => {
    const it = program('terminal');
    it.prints('\x1b[6n');
    it.queries.fromTerminal(`\x1b${report}`);
    it.queries.fromTerminal('\x1b[2;2R');
    expect(it.read).toBe('\x1b[2;2R');
  },
);

it.each([
  ['[?996n', '[?997;1n'],
  ['[?4m', '[>4;2m'],
  ['[?1;1;0S', '[?1;0;256S'],
])('passes on the reply to ESC %j, which only a real terminal has', (query, reply) => {
  const it = program('terminal');
  it.prints(`\x1b${query}`);
  it.queries.fromTerminal(`\x1b${reply}`);
  expect(it.read).toBe(`\x1b${reply}`);
});
