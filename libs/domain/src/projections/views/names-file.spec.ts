import { namesFile } from './names-file.js';

const PLACE = { cwd: '/work/shop', project: '/work/shop' };
const FILE = '/work/shop/src/pay.ts';

it.each([
  '/work/shop/src/pay.ts',
  'README.md\nsrc/pay.ts',
  "sed -i 's/a/b/' ./src/pay.ts",
  'cd src && cat pay.ts|wc',
  'echo x >src/pay.ts',
  'cd test && rm ../src/pay.ts',
  'cat /work/shop/test/../src//pay.ts',
  'lint --fix=src/pay.ts:12',
  'git show HEAD:src/pay.ts',
  'cat "$PWD/src/pay.ts"',
  'cat "$dir"/pay.ts',
  'cat $(pwd)/src/pay.ts',
  "rm: remove regular file 'src/pay.ts'?",
  'mv: overwrite ‘pay.ts’?',
  'This overwrites pay.ts. Go on?',
])('finds the file in %j, by its whole path or the end of it', (text) => {
  expect([FILE, 'pay.ts'].map((file) => namesFile(text, file, PLACE))).toEqual([true, true]);
});

it.each(['src/repay.ts', 'src/pay.tsx', 'src/pay.ts.bak', 'test/pay.ts', 'mysrc/pay.ts', '/work/shop/pay.ts'])(
  'does not take %j for it',
  (text) => expect([FILE, 'src/pay.ts'].map((file) => namesFile(text, file, PLACE))).toEqual([false, false]),
);

it('tells projects apart only by a whole path', () => {
  const other = { cwd: '/work/other', project: null };
  expect([FILE, 'src/pay.ts'].map((file) => namesFile('src/pay.ts', file, other))).toEqual([false, true]);
  expect(namesFile('/work/other/src/pay.ts', FILE, PLACE)).toBe(false);
  expect(namesFile('cat ../shop/src/pay.ts', FILE, other)).toBe(true);
  expect(namesFile('cat ~/.ssh/config', '/home/ann/.ssh/config', other)).toBe(true);
});

it("counts a worktree's copy, and an agent in a folder of the project", () => {
  const worktree = { cwd: '/state/worktrees/1', project: '/work/shop' };
  expect(['src/pay.ts', '/state/worktrees/1/src/pay.ts'].map((text) => namesFile(text, FILE, worktree))).toEqual([
    true,
    true,
  ]);
  expect(namesFile('pay.ts', FILE, { ...PLACE, cwd: '/work/shop/src' })).toBe(true);
});

it.each(['my notes/to do (1).md', String.raw`rm my\ notes/to\ do\ \(1\).md`, 'cat "/work/shop/my notes/to do (1).md"'])(
  'takes spaces and brackets in %j as part of the path',
  (text) => expect(namesFile(text, '/work/shop/my notes/to do (1).md', PLACE)).toBe(true),
);

it('finds what is in a folder', () => {
  expect(['rm -r src', 'src/pay.ts', 'srcs/a'].map((text) => namesFile(text, '/work/shop/src/', PLACE))).toEqual([
    true,
    true,
    false,
  ]);
});
