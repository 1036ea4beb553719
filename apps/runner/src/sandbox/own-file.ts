import { closeSync, constants, openSync, readlinkSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { isInside } from '#domain/policy/path-glob';
import type { Mounts } from './mounts.js';

/** Finds a file without opening it, so that neither a pipe nor a device notices. */
export const O_PATH = 0o10000000;

/** Reads a file of the private home that the agent names. It is checked once open, since a link could change before. */
export function readOwnFile<Result>(mounts: Mounts, path: string, read: (path: string) => Result): Result {
  const refusal = `${path} is not in the agent's private home.`;
  const holder = mounts.holding(resolve('/', path));
  if (holder?.purpose !== 'home' || holder.access !== 'private' || holder.source === null) throw new Error(refusal);
  const fd = openSync(join(holder.source, relative(holder.path, resolve('/', path))), O_PATH | constants.O_RDONLY);
  try {
    if (!isInside(holder.source, readlinkSync(`/proc/self/fd/${fd}`))) throw new Error(refusal);
    return read(`/proc/self/fd/${fd}`);
  } finally {
    closeSync(fd);
  }
}
