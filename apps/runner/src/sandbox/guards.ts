import { chmodSync, closeSync, fstatSync, mkdirSync, openSync, readdirSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ignoringErrors } from '#platform/errors';
import { real, statOf, type Mounts } from './mounts.js';
import { tryLock } from './system-calls.js';

/** Besides the agents' own settings: Belay's, and those of the usual managers of git hooks. */
export const OTHER_SETTINGS = [
  '.belay.yaml',
  '.husky/',
  '.pre-commit-config.yaml',
  'lefthook.yml',
  'lefthook-local.yml',
];

/** The sticky bit marks a folder as one that Belay made, also for another runner or after a crash. */
const MADE_BY_BELAY = 0o1000;

/** Makes a path read-only if it exists and the agent could change it, and likewise what its links lead to. */
export function guard(mounts: Mounts, path: string): void {
  const target = real(path);
  if (target === undefined) return;
  const entries = ignoringErrors(() => readdirSync(target, { withFileTypes: true })) ?? [];
  const linked = entries.flatMap((entry) => (entry.isSymbolicLink() && real(join(target, entry.name))) || []);
  for (const each of [target, ...linked])
    if (mounts.mayWrite(each) && !mounts.isRoot(each)) mounts.cover(each, 'read', 'guarded');
}

/** Puts a folder in memory in the place of a read-only one, and mounts what that holds in it. */
export function allowAdditions(mounts: Mounts, path: string): void {
  const folder = real(path);
  if (folder === undefined || !statOf(folder)?.isDirectory() || mounts.holding(folder)?.access !== 'read') return;
  const entries = readdirSync(folder).flatMap((name) => {
    const source = real(join(folder, name));
    return source !== undefined && mounts.shows(source) ? { place: join(folder, name), source } : [];
  });
  mounts.add(folder, 'private', 'guarded', null);
  for (const { place, source } of entries) mounts.add(place, 'read', 'guarded', source);
}

/**
 * Makes an absent folder, so that it can be guarded. It stays empty, so git does not see it. Returns what removes it,
 * which the last sandbox to use it does: a mount goes with the folder that it stands on.
 */
export function holdFolder(path: string): () => void {
  if (!statOf(path) && real(dirname(path)) === dirname(path)) {
    // If the user cannot write here, neither can the agent.
    if (ignoringErrors(() => mkdirSync(path, { recursive: true }))) chmodSync(path, MADE_BY_BELAY | 0o755);
  }
  const stats = statOf(path);
  if (!stats?.isDirectory() || !(stats.mode & MADE_BY_BELAY)) return () => undefined;
  const fd = openSync(path, 'r');
  if (!tryLock(fd, 'shared') || fstatSync(fd).nlink === 0) {
    closeSync(fd);
    throw new Error(`Another sandbox was just removing ${path}. Launch the agent again.`);
  }
  return () => {
    if (tryLock(fd, 'exclusive')) ignoringErrors(() => rmdirSync(path));
    closeSync(fd);
  };
}
