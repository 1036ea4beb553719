import { Redactor } from '../redaction/redactor.js';
import { showFile } from './show-file.js';

const HEADER = 'diff --git a/f b/f\nindex 1..2 100644\n--- a/f\n+++ b/f\n';
const [ONE, TWO] = ['MIIEvQIBADANBgkq'.repeat(4), 'hkiG9w0BAQEFAASC'.repeat(4)];
const [BEGIN, END] = ['BEGIN', 'END'].map((word) => `-----${word} PRIVATE KEY-----`);
const shown = (hunk, file = {}) =>
  showFile({ path: 'f', added: 1, removed: 1, patch: `${HEADER}${hunk}`, ...file }, new Redactor(['known-hush-value']));

it.each([
  ['a known secret', '-x\n+use known-hush-value here\n', '-x\n+use [REDACTED] here\n'],
  ['a secret in a line that is kept', ' API_KEY=abcd1234efgh5678\n+x\n', ' API_KEY=[REDACTED]\n+x\n'],
  [
    'a key that is replaced',
    ` ${BEGIN}\n-${ONE}\n+${TWO}\n ${END}\n`,
    ' [REDACTED]\n-[REDACTED]\n+[REDACTED]\n [REDACTED]\n',
  ],
  ['the end of a key', `   ${ONE}\n   AbCd==\n   ${END}\n+x\n`, ` [REDACTED]\n [REDACTED]\n   ${END}\n+x\n`],
])('hides %s and the hashes of its file, and keeps every line', (_, lines, expected) => {
  const header = HEADER.replace('1..2', '0000000..0000000');
  expect(shown(`@@ -1 +1 @@\n${lines}`)).toMatchObject({ patch: `${header}@@ -1 +1 @@\n${expected}`, redacted: true });
});

it('drops the earlier line that git quotes, cut short, above a hunk, and changes nothing else', () => {
  const lines = ` ${'0a'.repeat(32)}\n-a\r\n+b\n\\ No newline at end of file\n`;
  expect(shown(`@@ -9 +9 @@ use known-hu\n${lines}`)).toMatchObject({
    patch: `${HEADER}@@ -9 +9 @@\n${lines}`,
    redacted: undefined,
  });
});

it.each([{ path: 'app/.ENV.local' }, { path: 'tls/site.key' }, { from: '.npmrc' }])('leaves out all of %j', (file) => {
  expect(shown('@@ -1 +1 @@\n-a\n+b\n', file)).toMatchObject({ patch: '', leftOut: 'secret', added: 1 });
});
