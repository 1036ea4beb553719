import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isInside } from '#domain/policy/path-glob';
import { ignoringErrors } from '#platform/errors';
import { makeFolderIn } from './as-owner.js';
import { GitMirror } from './git-mirror.js';
import { real, statOf, type Mounts } from './mounts.js';

/** Real paths. The two git folders differ only for a linked worktree. */
export interface Repository {
  readonly top: string;
  /** Holds its HEAD and its index. */
  readonly gitDir: string;
  /** Holds the objects, the branches and the config. */
  readonly commonDir: string;
}

/** What is written in these runs no program. Any other folder of git's is read-only. */
const OBJECTS = ['objects', 'lfs'];
export const REFS = ['refs', 'logs', 'reftable', 'rr-cache'];
const OF_WORKTREE = String.raw`index|sharedindex\.[\da-f]+|(?:[A-Z_]+_)?HEAD|MERGE_(?:MSG|MODE|AUTOSTASH)|SQUASH_MSG|AUTO_MERGE`;
const OF_REPOSITORY = 'packed-refs|shallow';
const named = (...patterns: string[]) => new RegExp(`^(?:${patterns.join('|')})$`);

const pathIn = (file: string, prefix = '') => {
  const text = statOf(file)?.isFile() ? ignoringErrors(() => readFileSync(file, 'utf8').trim()) : undefined;
  return text?.startsWith(prefix) ? real(resolve(dirname(file), text.slice(prefix.length))) : undefined;
};

/** The repository whose top is this folder. A `.git` file could name any other project's, so that must know of it. */
export function repositoryAt(top: string): Repository | undefined {
  const dotGit = join(top, '.git');
  if (statOf(dotGit)?.isDirectory()) return statOf(join(dotGit, 'HEAD')) && { top, gitDir: dotGit, commonDir: dotGit };
  const gitDir = pathIn(dotGit, 'gitdir: ');
  if (gitDir === undefined) return undefined;
  if (pathIn(join(gitDir, 'gitdir')) === dotGit && dirname(gitDir).endsWith('/worktrees') && !isInside(top, gitDir))
    return { top, gitDir, commonDir: dirname(dirname(gitDir)) };
  const parent = repositoryAround(dirname(top));
  return parent && isInside(join(parent.gitDir, 'modules'), gitDir) ? { top, gitDir, commonDir: gitDir } : undefined;
}

export function repositoryAround(folder: string): Repository | undefined {
  if (statOf(join(folder, '.git'))) return repositoryAt(folder);
  return folder === '/' ? undefined : repositoryAround(dirname(folder));
}

/** `detached` lets it commit, but move no branch and change nothing of another worktree's. */
export type GitAccess = 'read' | 'detached' | 'write';

/** Shows the repository, with copies under `scratch` in the place of its git folders. Returns their mirrors. */
export function mountRepository(
  mounts: Mounts,
  repository: Repository,
  access: GitAccess,
  scratch: string,
): GitMirror[] {
  const { top, gitDir, commonDir } = repository;
  // To git, the files that it could not see would all be deleted ones.
  if (!mounts.shows(top)) mounts.add(top, 'read', 'git');
  if (access === 'read') {
    if (!mounts.shows(commonDir)) mounts.add(commonDir, 'read', 'git');
    return [];
  }
  if (gitDir !== join(top, '.git')) mounts.cover(join(top, '.git'), 'read', 'guarded');

  const mirror = (folder: string, writable: readonly string[], returned: RegExp | null) => {
    const copy = mkdtempSync(join(scratch, 'git-'));
    // Git would make it at the first commit, and then only in the copy.
    if (writable.includes('logs')) makeFolderIn(folder, 'logs');
    mounts.cover(folder, 'private', 'git', copy);
    mounts.add(folder, 'private', 'git', copy);
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) mounts.add(path, writable.includes(entry.name) ? 'write' : 'read', 'git');
    }
    return new GitMirror(folder, copy, returned);
  };
  if (gitDir === commonDir) return [mirror(gitDir, [...OBJECTS, ...REFS], named(OF_WORKTREE, OF_REPOSITORY))];
  return [
    access === 'write'
      ? mirror(commonDir, [...OBJECTS, ...REFS], named(OF_REPOSITORY))
      : mirror(commonDir, OBJECTS, null),
    mirror(gitDir, REFS, named(OF_WORKTREE)),
  ];
}
