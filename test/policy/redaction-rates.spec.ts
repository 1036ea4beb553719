import { fileURLToPath } from 'node:url';
import { labelledSecretsIn, mayHoldCredential, tokensIn } from '#domain/redaction/credential-patterns';
import { Redactor } from '#domain/redaction/redactor';
import { TerminalRedactor } from '#domain/redaction/terminal-redactor';
import { filesUnder, measure, textsOf } from '../../bench/redaction/corpus.js';
import { isCaught, plantedSecrets } from '../../bench/redaction/planted.js';

const filesIn = (folder) => filesUnder(fileURLToPath(new URL(`../../${folder}`, import.meta.url)));

function changedIn(paths) {
  const { lines, results } = measure([new Redactor([])], textsOf(paths));
  return { lines, changed: results[0].changed.map(({ line }) => line.trim()) };
}

it('every planted secret is caught, in text and in a coloured stream of small chunks', () => {
  const planted = plantedSecrets(1, 1);
  expect(planted.length).toBeGreaterThan(1_000);
  expect(planted.filter((one) => !isCaught({ Redactor, TerminalRedactor }, one))).toEqual([]);
});

it('the quick test for credentials passes over no text in which the patterns find one', () => {
  const texts = plantedSecrets(1, 1).map(({ text }) => text);
  const found = texts.filter((text) => tokensIn(text).length + labelledSecretsIn(text).length > 0);
  expect(found.length).toBeGreaterThan(1_000);
  expect(found.filter((text) => !mayHoldCredential(text))).toEqual([]);
});

// A few files hold most of the changed lines, so a sample would pass or fail by whether it drew them.
it('fewer than 1 line in 10,000 is changed in the dependencies', () => {
  const { lines, changed } = changedIn(filesIn('node_modules'));
  expect(lines).toBeGreaterThan(2_000_000);
  expect(changed.length / lines).toBeLessThan(1 / 10_000);
}, 300_000);

it('real build and test logs change only where they print a string as a password or a secret', () => {
  const { lines, changed } = changedIn(filesIn('test/fixtures/logs'));
  expect(lines).toBeGreaterThan(3_000);
  expect(changed).toEqual([
    expect.stringContaining('"secret":"key"'),
    expect.stringContaining('"secret":"whsec_not base64"'),
    ...['TOKEN', 'API_KEY', 'SECRET'].map((value) => `user = 'me', password = '${value}', token = None`),
  ]);
});
