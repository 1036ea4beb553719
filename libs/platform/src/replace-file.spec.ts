import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { replaceFile } from './replace-file.js';

const BUILT = new URL('../../../dist/libs/platform/src/replace-file.js', import.meta.url);

let folder, file;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'belay-replace-'));
  file = join(folder, 'file');
  writeFileSync(file, 'before', { mode: 0o644 });
});
afterEach(() => rmSync(folder, { recursive: true }));

it('replaces the text and the mode, and leaves no other file', () => {
  replaceFile(file, 'after', 0o600);
  expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777]).toEqual(['after', 0o600]);
  expect(readdirSync(folder)).toEqual(['file']);
});

it('replaces a link, and leaves its target alone', () => {
  const link = join(folder, 'link');
  symlinkSync(file, link);
  replaceFile(link, 'after', 0o600);
  expect([readFileSync(link, 'utf8'), readFileSync(file, 'utf8')]).toEqual(['after', 'before']);
});

it('keeps the old file when only a part of the new one fits', () => {
  const script = `
    import { replaceFile } from '${BUILT.href}';
    replaceFile(process.argv[1], 'before', 0o600);
    replaceFile(process.argv[1], 'x'.repeat(20_000), 0o600);`;
  const node = [process.execPath, '--input-type=module', '-e', script, file];
  const { stderr } = spawnSync('sh', ['-c', 'ulimit -f 4; exec "$@"', 'sh', ...node], { encoding: 'utf8' });
  expect(stderr).toContain('EFBIG');
  expect(readFileSync(file, 'utf8')).toBe('before');
  expect(readdirSync(folder)).toEqual(['file']);
});
