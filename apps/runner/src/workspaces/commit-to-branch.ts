import { cp, rm } from 'node:fs/promises';
import type { CommitRequest, FileChange, PlanBranch } from '#domain/run/model/plan-branch';
import { asOwnerOf } from '../sandbox/as-owner.js';
import { git, gitPathOf, gitWith } from './git.js';

const IDENTITY = ['-c', 'user.name=Belay', '-c', 'user.email=belay@localhost'];

/**
 * Commits a worktree's files on top of its HEAD, to a new branch. Its HEAD, its index and every other branch stay as
 * they are. Null if the files are those of `base`.
 */
export async function commitToBranch({
  checkout,
  tree,
  base,
  names,
  message,
}: CommitRequest): Promise<PlanBranch | null> {
  const [ours = '', theirs] = await Promise.all(
    [checkout, tree].map((folder) => gitPathOf(folder, '--git-common-dir')),
  );
  if (ours !== theirs) throw new Error('the worktree now belongs to another repository');
  const wrapper = await asOwnerOf(ours);
  const files = await writeTree(tree, wrapper);
  const [head = '', headFiles, baseFiles] = (
    await git(tree, 'rev-parse', 'HEAD', 'HEAD^{tree}', `${base}^{tree}`)
  ).split('\n');
  if (files === baseFiles) return null;
  const commit =
    files === headFiles
      ? head
      : await gitWith(
          checkout,
          { input: `${message}\n`, wrapper },
          ...IDENTITY,
          'commit-tree',
          '--no-gpg-sign',
          '-p',
          head,
          files,
        );
  const changes = await changesBetween(checkout, base, commit);
  const total = (count: 'added' | 'removed') => changes.reduce((sum, change) => sum + (change[count] ?? 0), 0);
  const branch = await createBranch(checkout, names, commit, wrapper);
  return { ...branch, files: changes.length, added: total('added'), removed: total('removed'), changes };
}

/** Does the work of `git add -A` in a copy of the index. That command would run a nested repository's own programs. */
async function writeTree(tree: string, wrapper: readonly string[]): Promise<string> {
  const index = `${tree}.index`;
  const inCopy = (input: string, ...args: string[]) =>
    gitWith(tree, { env: { GIT_INDEX_FILE: index }, input, encoding: 'latin1', wrapper }, ...args);
  const changed = (filter: string) =>
    inCopy('', 'diff-files', '-z', '--name-only', '--ignore-submodules=dirty', `--diff-filter=${filter}`);
  try {
    // Git trusts what an index says of a file only if the index is the newer of the two.
    await cp(await gitPathOf(tree, '--git-path', 'index'), index, { preserveTimestamps: true, dereference: true });
    await inCopy(await changed('D'), 'update-index', '-z', '--force-remove', '--stdin');
    const added = await inCopy('', 'ls-files', '-z', '--others', '--exclude-standard');
    await inCopy((await changed('d')) + added, 'update-index', '-z', '--add', '--replace', '--stdin');
    return await inCopy('', 'write-tree');
  } finally {
    await rm(index, { force: true });
  }
}

async function changesBetween(checkout: string, base: string, commit: string): Promise<FileChange[]> {
  const flags = ['-r', '-z', '--numstat', '--no-renames', '--no-ext-diff', '--no-textconv'];
  const counts = await git(checkout, 'diff-tree', ...flags, base, commit);
  const count = (text = '-') => (text === '-' ? null : Number(text));
  return Array.from(counts.matchAll(/([\d-]+)\t([\d-]+)\t([^\0]*)\0/gy), ([, added, removed, path = '']) => ({
    path,
    added: count(added),
    removed: count(removed),
  }));
}

async function createBranch(
  checkout: string,
  [name = '', ...others]: readonly string[],
  commit: string,
  wrapper: readonly string[],
): Promise<Pick<PlanBranch, 'name' | 'commit'>> {
  const ref = `refs/heads/${name}`;
  try {
    // With an empty old value, git refuses to move a branch that exists.
    await gitWith(checkout, { wrapper }, ...IDENTITY, 'update-ref', '--no-deref', ref, commit, '');
    return { name, commit };
  } catch (error) {
    // A runner that was killed before it could report may have made this very branch.
    const contentOf = (revision: string) => git(checkout, 'rev-parse', `${revision}^{tree}`, `${revision}^@`);
    if ((await contentOf(ref).catch(() => undefined)) === (await contentOf(commit)))
      return { name, commit: await git(checkout, 'rev-parse', ref) };
    if (others.length === 0) throw error;
    return createBranch(checkout, others, commit, wrapper);
  }
}
