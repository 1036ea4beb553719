import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { asking } from '../../../../libs/domain/test/policy.js';
import { resolvePathsOf } from './resolve-paths.js';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-survey-')));
for (const folder of ['project', 'other/deep']) mkdirSync(join(root, folder), { recursive: true });
writeFileSync(join(root, 'project/file'), '');
const links = {
  door: 'project',
  'project/link': '../other/deep',
  'project/dangling': join(root, 'other/new'),
  'project/loop': 'loop',
};
for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
afterAll(() => rmSync(root, { recursive: true }));

it.each([
  ['file', 'project/file'],
  ['new/folder/a', 'project/new/folder/a'],
  ['link/a', 'other/deep/a'],
  ['link/../a', 'other/a'],
  ['new/../link/a', 'other/deep/a'],
  ['dangling', 'other/new'],
  ['~/a', 'other/a'],
  ['~someone/a', null],
  ['loop', null],
  ['/proc/self/cwd/a', null],
  ['a\0b', null],
])('%j leads to %j', (path, expected) => {
  const { cwd, paths } = resolvePathsOf(asking('write', path), {
    cwd: join(root, 'door'),
    env: { HOME: join(root, 'other') },
  });
  expect([cwd, paths[path]]).toEqual([join(root, 'project'), expected && join(root, expected)]);
});
