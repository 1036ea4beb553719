import { lstatSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isInside } from '#domain/policy/path-glob';
import type { MountAccess, MountPurpose, MountRecord } from '#domain/sandbox/record';
import { ignoringErrors } from '#platform/errors';
import { fileIdentity, type Setup } from './setup.js';

export interface Mount extends MountRecord {
  /** The real path outside that is shown at `path`. Null shows an empty folder, in memory. */
  readonly source: string | null;
}

/** Undefined if nothing is there. */
export const real = (path: string): string | undefined => ignoringErrors(() => realpathSync.native(path));
export const statOf = (path: string) => ignoringErrors(() => lstatSync(path, { throwIfNoEntry: false }));

/** The folders below `top` that lead to `path`, outermost first. */
export function foldersBetween(top: string, path: string): string[] {
  const parent = dirname(path);
  return parent === top || parent === path || !isInside(top, parent) ? [] : [...foldersBetween(top, parent), parent];
}

/** A sandbox's file system: all that it holds, where any other path is absent. */
export class Mounts {
  private readonly byPath = new Map<string, Mount>();

  /** A mount replaces an earlier one at the same path. */
  add(path: string, access: MountAccess, purpose: MountPurpose, source: string | null = path): void {
    this.byPath.set(path, { path, access, purpose, source });
  }

  /** In the order of mounting, in which a folder comes before what lies in it. */
  get all(): Mount[] {
    return [...this.byPath.values()].sort((one, other) => (one.path < other.path ? -1 : 1));
  }

  /** The mounts in and around the writable folders, with the file that each shows. */
  get expected(): Setup['expected'] {
    return this.all
      .filter(
        ({ purpose, access }) => ['workspace', 'extra', 'git', 'guarded'].includes(purpose) || access === 'hidden',
      )
      .map(({ path, source }) => ({ path, file: source && fileIdentity(source) }));
  }

  /** The mount in which a path of the sandbox lies. */
  holding(path: string): Mount | undefined {
    return this.byPath.get(path) ?? (path === '/' ? undefined : this.holding(dirname(path)));
  }

  /** Whether the sandbox has the outside's own file at this path, by whichever name. */
  shows(path: string): boolean {
    const access = this.holding(path)?.access;
    return access === 'read' || access === 'write';
  }

  /** Whether the agent can change a real path outside. */
  mayWrite(path: string): boolean {
    return this.placesOf(path).some(({ holder }) => holder.access === 'write');
  }

  /** Whether a real path is the workspace, or one that the config names. */
  isRoot(path: string): boolean {
    return ['workspace', 'extra'].includes(this.byPath.get(path)?.purpose ?? '');
  }

  /**
   * Mounts something else over a real path outside, wherever the sandbox shows it. The folders that lead there become
   * mounts too, since a mount can be moved away by renaming a folder above it, but cannot itself be renamed.
   */
  cover(path: string, access: MountAccess, purpose: MountPurpose, source: string | null = path): void {
    for (const { place, holder } of this.placesOf(path)) {
      for (const folder of holder.access === 'write' ? foldersBetween(holder.path, place) : [])
        this.add(folder, 'write', 'guarded', join(holder.source ?? '', relative(holder.path, folder)));
      this.add(place, access, purpose, source);
    }
  }

  private placesOf(path: string): { place: string; holder: Mount }[] {
    return [...this.byPath.values()].flatMap((holder) => {
      if (holder.source === null || holder.access === 'private' || !isInside(holder.source, path)) return [];
      const place = join(holder.path, relative(holder.source, path));
      return this.holding(place) === holder ? [{ place, holder }] : [];
    });
  }
}
