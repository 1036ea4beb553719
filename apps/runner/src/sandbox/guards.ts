import { chmodSync, closeSync, fstatSync, mkdirSync, openSync, readdirSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ignoringErrors } from '#platform/errors';
import type { Notes } from '#platform/notes';
import { foldersBetween, real, statOf, type Mounts } from './mounts.js';
import { tryLock } from './system-calls.js';

/** Besides the agents' own settings: Belay's, and those of the usual managers of git hooks. */
export const OTHER_SETTINGS = [
  '.belay.yaml',
  '.husky/',
  '.pre-commit-config.yaml',
  'lefthook.yml',
  'lefthook-local.yml',
];

/** Claude keeps whole checkouts in its folder of settings. */
export const NOT_SETTINGS = ['worktrees', 'node_modules'];

/** The sticky bit marks a folder as one that Belay made, also for another runner or after a crash. */
const MADE_BY_BELAY = 0o1000;

/** Makes a path read-only if it exists and the agent could change it, and likewise what its links lead to. */
export function guard(mounts: Mounts, path: string): void {
  const target = real(path);
  if (target === undefined) return;
  for (const each of [target, ...linksIn(target).flatMap((link) => real(link) ?? [])])
    if (mounts.mayWrite(each) && !mounts.isRoot(each)) mounts.cover(each, 'read', 'guarded');
}

/** The links at any depth of a folder of settings. */
export function linksIn(folder: string): string[] {
  return (ignoringErrors(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (NOT_SETTINGS.includes(entry.name)) return [];
    return entry.isSymbolicLink() ? path : entry.isDirectory() ? linksIn(path) : [];
  });
}

/** Whether a real path is, or lies in, a repository's own folder or one of the settings, on its way down from `top`. */
export function leadsIntoSettings(top: string, path: string, names: readonly string[]): boolean {
  const isNamed = (folder: string) =>
    ['.git', ...names].some((name) => folder.endsWith(join('/', name, '.').replace(/\/$/, '')));
  const isBare = (folder: string) => ['HEAD', 'objects'].every((name) => statOf(join(folder, name)));
  return [...foldersBetween(top, path), path].some(isNamed) || [top, ...foldersBetween(top, path)].some(isBare);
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
export function holdFolder(path: string, notes: Notes): () => void {
  if (!statOf(path) && real(dirname(path)) === dirname(path)) {
    // If the user cannot write here, neither can the agent.
    if (ignoringErrors(() => mkdirSync(path, { recursive: true }))) chmodSync(path, MADE_BY_BELAY | 0o755);
  }
  const stats = statOf(path);
  if (!stats?.isDirectory() || !(stats.mode & MADE_BY_BELAY)) return () => undefined;
  const fd = notes.take(path)?.[0] ?? openSync(path, 'r');
  if (!tryLock(fd, 'shared') || fstatSync(fd).nlink === 0) {
    closeSync(fd);
    throw new Error(`Another sandbox was just removing ${path}. Launch the agent again.`);
  }
  notes.hold(path, [fd]);
  return () => {
    if (tryLock(fd, 'exclusive')) ignoringErrors(() => rmdirSync(path));
    closeSync(fd);
  };
}
