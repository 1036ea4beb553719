import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const LOADER = new URL('../../../dist/apps/cli/src/chunk-loader.js', import.meta.url);
const root = mkdtempSync(join(tmpdir(), 'belay-loader-'));
afterAll(() => rmSync(root, { recursive: true }));

const savedFiles = () =>
  readdirSync(join(root, 'cache'), { recursive: true })
    .filter((name) => name.endsWith('.v8'))
    .map((name) => join(root, 'cache', name));

function run(word) {
  writeFileSync(join(root, 'bin/chunk-1234.cjs'), `process.stdout.write('${word}');`);
  return execFileSync(process.execPath, [join(root, 'bin/main.mjs')], { encoding: 'utf8' });
}

it('uses saved bytecode again, unless it is damaged or its chunk was changed', () => {
  mkdirSync(join(root, 'bin'));
  writeFileSync(join(root, 'bin/main.mjs'), `${readFileSync(LOADER, 'utf8')}\nload('./chunk-1234.cjs');`);
  expect(run('one')).toBe('one');
  const [file] = savedFiles();
  const { ino } = statSync(file);
  expect([run('one'), statSync(file).ino]).toEqual(['one', ino]);

  writeFileSync(file, readFileSync(file, 'latin1').replace('one', 'bad'), 'latin1');
  expect(run('one')).toBe('one');
  expect(run('two')).toBe('two');
});
