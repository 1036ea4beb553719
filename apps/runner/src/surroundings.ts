import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import { pathsNeeded } from '#domain/policy/paths-needed';
import type { Question, Surroundings } from '#domain/question';

/** The kernel's own limit. */
const LINKS_MAX = 40;

/** Looks up on disk what the policy needs to know to judge this question. */
export function survey(question: Question, spec: { cwd: string; env: Partial<LaunchSpec['env']> }): Surroundings {
  const cwd = realFolder(spec.cwd);
  const { HOME: home } = spec.env;
  const locate = (path: string): string | null => {
    if (!path.startsWith('~')) return resolve(path, cwd);
    return home && /^~(?:\/|$)/.test(path) ? resolve(home + path.slice(1), cwd) : null;
  };
  return { cwd, paths: Object.fromEntries(pathsNeeded(question).map((path) => [path, locate(path)])) };
}

/** Every prompt needs this twice, and the folder nearly always exists, so libc is tried first. */
function realFolder(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path, process.cwd()) ?? path;
  }
}

/** Walks name by name as the kernel does, since `link/..` is not where it looks to be, and the end may not exist yet. */
function resolve(path: string, from: string): string | null {
  const pending = path.split('/').reverse();
  let current = path.startsWith('/') ? '/' : from;
  let links = 0;
  try {
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      const next = name === '..' ? dirname(current) : join(current, name);
      // These lead somewhere else for the agent than they do for this process.
      if (next === '/proc' || next === '/dev/fd') return null;
      if (!isLink(next)) {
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
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOTDIR') return false;
    throw error;
  }
}
