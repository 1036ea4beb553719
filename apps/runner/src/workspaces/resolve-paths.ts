import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorCode, ignoringErrors } from '#platform/errors';
import type { LaunchSpec } from '#domain/launch';
import { pathsNeeded } from '#domain/policy/paths-needed';
import type { Question, ResolvedPaths } from '#domain/question';

interface WorkingContext {
  readonly cwd: string;
  readonly env: Partial<LaunchSpec['env']>;
}

/** Linux follows at most this many symbolic links in one path. */
const LINKS_MAX = 40;

/** Looks up on disk what the policy needs to know to judge this question. */
export function resolvePathsOf(question: Question, spec: WorkingContext): ResolvedPaths {
  return resolvePaths(pathsNeeded(question), spec);
}

export function resolvePaths(paths: readonly string[], spec: WorkingContext): ResolvedPaths {
  const cwd = realFolder(spec.cwd);
  const { HOME: home } = spec.env;
  const locate = (path: string): string | null => {
    if (cwd === null) return null;
    if (!path.startsWith('~')) return resolve(path, cwd);
    return home && /^~(?:\/|$)/.test(path) ? resolve(home + path.slice(1), cwd) : null;
  };
  return { cwd: cwd ?? spec.cwd, paths: Object.fromEntries(paths.map((path) => [path, locate(path)])) };
}

/** This runs for every prompt and answer, and the folder nearly always exists, so the fast call goes first. */
function realFolder(path: string): string | null {
  return ignoringErrors(() => realpathSync.native(path)) ?? resolve(path, process.cwd());
}

/**
 * Resolves name by name as the kernel does, since `link/..` is the parent of the link's target, and the last name may
 * not exist yet. `from` must be a real path. Null if the result cannot be known.
 */
function resolve(path: string, from: string): string | null {
  const pending = path.split('/').reverse();
  let current = path.startsWith('/') ? '/' : from;
  let links = 0;
  try {
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      if (name === '' || name === '.') continue;
      const next = name === '..' ? dirname(current) : `${current === '/' ? '' : current}/${name}`;
      // These lead somewhere else for the agent than they do for this process.
      if (next === '/proc' || next === '/dev/fd') return null;
      if (`${from}/`.startsWith(`${next}/`) || !isLink(next)) {
        current = next;
        continue;
      }
      if (++links > LINKS_MAX) return null;
      const target = readlinkSync(next);
      if (target.startsWith('/')) current = '/';
      pending.push(...target.split('/').reverse());
    }
    return current;
  } catch {
    return null;
  }
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR') return false;
    throw error;
  }
}
