import { jest } from '@jest/globals';
import { TerminalInput } from './terminal-input.js';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

function sorted(...pieces) {
  const seen = { keys: '', reports: '', detaches: 0, dropped: 0 };
  const input = new TerminalInput({
    keys: (keys) => (seen.keys += keys),
    reports: (reports) => (seen.reports += reports),
    detach: () => seen.detaches++,
    notText: () => seen.dropped++,
  });
  for (const piece of pieces) input.take(Buffer.from(piece));
  jest.runAllTimers();
  return seen;
}

it('parts keys from reports, wherever the input is cut', () => {
  const reports = ['\x1b[?1u', '\x1bP>|kitty(0.40)\x1b\\', '\x1b]52;c;aGk=\x07', '\x1b[97;1:3u', '\x1b[3;1R'];
  const keys = ['é', '\x1b[13;2u', '\x1b[A', '\x1b[200~\x1d\x1b[I\x1b[201~', '\x1b[<0;1;1m'];
  const bytes = Buffer.from(keys.map((key, at) => key + reports[at]).join(''));
  for (let cut = 1; cut < bytes.length; cut++) {
    const seen = sorted(bytes.subarray(0, cut), bytes.subarray(cut));
    expect(seen).toEqual({ keys: keys.join(''), reports: reports.join(''), detaches: 0, dropped: 0 });
  }
});

it.each([
  ']l1 yes\x1b\\',
  ']Lé\x07',
  ']21;é=y\x1b\\',
  'P7!~00A1\x1b\\',
  '[2;1;1;128;128;1;0x',
  '[24;80;1;1;1"w',
  '[0*{',
])('takes the reply ESC %j, which a program can call for, for no typing', (body) => {
  const bytes = Buffer.from(`a\x1b${body}`);
  for (let cut = 1; cut < bytes.length; cut++)
    expect(sorted(bytes.subarray(0, cut), bytes.subarray(cut))).toMatchObject({ keys: 'a', reports: `\x1b${body}` });
});

it.each(['[2$a', '[11^', '[[A', '[Z', '[M !!', '[1;5D', 'OP', 'Pa', '_'])('takes ESC %j for keys', (body) => {
  expect(sorted(`\x1b${body}`)).toMatchObject({ keys: `\x1b${body}`, reports: '' });
});

it.each(['\x1d', '\x1b[93;5u', '\x1b[93;133:1u', '\x1b[27;5;93~'])('detaches at %j', (key) => {
  expect(sorted(`a${key}b`)).toMatchObject({ keys: 'a', detaches: 1 });
});

it('passes on Esc, and a key with Alt that could begin a report', () => {
  expect(sorted('\x1b', '\x1b]').keys).toBe('\x1b\x1b]');
});

it('drops what is not UTF-8, and says so', () => {
  expect(sorted('a', [0xff], 'b')).toMatchObject({ keys: 'ab', dropped: 1 });
});
