import { closeSync, constants, fchownSync, fstatSync, mkdirSync, openSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { noteRefusal } from '#domain/agent-notes';
import { Refusal } from '#domain/refusals';
import { describeError, errorCode } from '#platform/errors';
import { O_PATH } from '../sandbox/own-file.js';

/** A file or folder that is held open, so that no link can take its place between a check and a use. */
export interface Opened {
  /** For messages. */
  readonly path: string;
  /** Leads to the open file itself. */
  readonly handle: string;
  readonly stats: Stats;
}

export interface Owner {
  readonly uid: number;
  readonly gid: number;
}

const ROOT = { path: '/', handle: '/' };

/** Calls `use` with one entry of an open folder, or with undefined if there is none. A link is refused. */
export function withEntry<Result>(
  folder: Pick<Opened, 'path' | 'handle'>,
  name: string,
  use: (entry: Opened | undefined) => Result,
): Result {
  const path = join(folder.path, name);
  const fd = naming(path, () => {
    try {
      return openSync(join(folder.handle, name), O_PATH | constants.O_NOFOLLOW);
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return undefined;
      throw error;
    }
  });
  if (fd === undefined) return use(undefined);
  try {
    const stats = fstatSync(fd);
    if (stats.isSymbolicLink() || (stats.isFile() && stats.nlink > 1))
      throw noteRefusal(`${path} is a link, and no note is reached through one. Put a copy in its place.`);
    return naming(path, () => use({ path, handle: `/proc/self/fd/${fd}`, stats }));
  } finally {
    closeSync(fd);
  }
}

/** Opens an absolute path one folder at a time. `enter` is told of each that is open, and of the name that comes next. */
export function withFolder<Result>(
  path: string,
  enter: (parent: Opened, name: string) => void,
  use: (folder: Opened | undefined) => Result,
): Result {
  const descend = (folder: Opened | undefined, [name, ...rest]: readonly string[]): Result => {
    if (folder && !folder.stats.isDirectory()) throw noteRefusal(`${folder.path} is not a folder. Move it away.`);
    if (!folder || name === undefined) return use(folder);
    enter(folder, name);
    return withEntry(folder, name, (entry) => descend(entry, rest));
  };
  return withEntry(ROOT, '.', (root) => descend(root, path.split('/').filter(Boolean)));
}

export function makeFolder(parent: Opened, name: string, mode: number, owner: Owner | undefined): void {
  mkdirSync(join(parent.handle, name), { mode });
  if (!owner) return;
  const fd = openSync(join(parent.handle, name), constants.O_DIRECTORY | constants.O_NOFOLLOW);
  try {
    // One with something in it has been put in the new one's place.
    if (readdirSync(`/proc/self/fd/${fd}`).length === 0) fchownSync(fd, owner.uid, owner.gid);
  } finally {
    closeSync(fd);
  }
}

/** The system's own message would name the handle, which means nothing to a reader. */
function naming<Result>(path: string, act: () => Result): Result {
  try {
    return act();
  } catch (error) {
    if (error instanceof Refusal || typeof errorCode(error) !== 'string') throw error;
    const cause = describeError(error).replace(/, \w+ '.*|that holds \S+ /s, '');
    throw noteRefusal(`${path} cannot be used (${cause}).`);
  }
}
