import { Redactor } from './redactor.js';
import { showChanges } from './show-changes.js';

const SECRET = 'vK8q2LmZ7xTn4Rw9';
const MARKS = { added: '+', removed: '-', kept: ' ', note: '#' };
const show = (...changes) => showChanges(changes, new Redactor([SECRET]));
const text = (...changes) => show(...changes).lines.map((line) => MARKS[line.mark] + line.text);
const numbers = (count, prefix = '') => Array.from({ length: count }, (_, at) => `${prefix}${at}\n`).join('');

it('shows the lines that an edit changes, with a few around them', () => {
  const after = numbers(100).replace('\n50\n', '\nfifty\n');
  expect(text({ before: numbers(100), after })).toEqual([' 47', ' 48', ' 49', '-50', '+fifty', ' 51', ' 52', ' 53']);
});

it('says where one change ends, and that one is made everywhere or replaces the file', () => {
  expect(text({ before: 'a', after: 'b', everywhere: true }, { content: 'c\r\n' })).toEqual([
    '#Change 1 of 2',
    '#Wherever this occurs in the file',
    '-a',
    '+b',
    '#Change 2 of 2',
    '#The whole file, in place of any that is there',
    '+c',
  ]);
});

it('redacts each form, also a key that spans lines', () => {
  const key = ['-----BEGIN PRIVATE KEY-----', 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASC', '-----END PRIVATE KEY-----'];
  const lines = [`use(${SECRET})`, ...key];
  const patch = `*** Add File: a\n${lines.map((line) => `+${line}\n`).join('')}`;
  for (const change of [{ content: lines.join('\n') }, { before: lines.join('\n'), after: '' }, { patch }]) {
    expect(text(change).join()).toContain('use([REDACTED])');
    expect(text(change).join()).not.toContain('MIIEvQ');
  }
});

it('does not pass off a changed secret as no change', () => {
  const [before, after] = [SECRET, 'Zp3Yh6Bc1Jd5Qs0F'].map((value) => `API_KEY=${value}`);
  expect(text({ before, after })).toEqual(['#Only redacted text changes']);
});

it('escapes what would disguise a line', () => {
  expect(text({ content: 'a\u202Eb\rc' })).toContain('+a\\u{202E}b\\rc');
});

it.each([
  ['many lines', { content: numbers(5000) }],
  ['one long line', { content: 'word '.repeat(20_000) }],
  ['a rewritten file', { before: numbers(3000, 'a'), after: numbers(3000, 'b') }],
  ['a change past what is read', { before: `${numbers(90_000)}a`, after: `${numbers(90_000)}b` }],
  ['a long patch', { patch: numbers(5000, '+') }],
])('bounds %s, and says that it is cut', (_, change) => {
  expect(show(change).cut).toBe(true);
  expect(JSON.stringify(show(change)).length).toBeLessThan(150_000);
  expect(show({ content: numbers(1000) }).cut).toBe(false);
});
