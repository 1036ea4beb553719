import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import { isInside } from '#domain/policy/path-glob';
import { mayWriteWorkspace, whyReadOnly, whyUnmountable } from '#domain/sandbox/access';
import type { Root, SandboxSettings } from '#domain/sandbox-settings';
import { real, type Mounts } from './mounts.js';

export interface OwnFolders {
  /** The real paths of the user's home and of Belay's data folder. */
  readonly home: string;
  readonly data: string;
}

export function homeOf({ env: { HOME = '' } }: Pick<LaunchSpec, 'env'>): string {
  return isAbsolute(HOME) && HOME !== '/' ? join(HOME, '.').replace(/\/$/, '') : homedir();
}

/** The real path of the folder that the agent works in, which for a plan's task is the whole worktree. */
export function workspaceOf({ cwd, task }: LaunchSpec, own: OwnFolders): string {
  if (task?.isolation) return task.isolation.tree;
  const workspace = real(cwd) ?? cwd;
  const why = whyUnmountable(workspace, own);
  if (why) throw new Error(`${workspace} cannot be a workspace, since ${why}. Start the agent in a project's folder.`);
  return workspace;
}

export function holdsMoreThanAProject(path: string, spec: LaunchSpec, own: OwnFolders): boolean {
  return (
    [homeOf(spec), own.home, '/tmp'].some((inner) => isInside(path, inner)) || whyUnmountable(path, own) !== undefined
  );
}

/** Belay's own files and folders, which no confined agent sees. */
export function withheldFrom(
  spec: LaunchSpec,
  { hidden }: SandboxSettings,
  own: OwnFolders,
  secretFiles: readonly string[],
): string[] {
  const configs = ['/etc/belay', join(spec.env.XDG_CONFIG_HOME || join(homeOf(spec), '.config'), 'belay')];
  return [own.data, ...configs, ...secretFiles, ...hidden];
}

/** Mounts the workspace and the config's further paths, and returns warnings. */
export function mountRoots(
  mounts: Mounts,
  workspace: string,
  { read, write, neverWritable = [] }: SandboxSettings,
  { task }: LaunchSpec,
  own: OwnFolders,
): string[] {
  const warnings: string[] = [];
  const writable = [workspace, ...write.flatMap(({ path }) => [path, real(path) ?? path])];
  const resolved = (key: string, roots: readonly Root[]) =>
    roots.flatMap(({ path, within }) => {
      const source = real(path);
      if (source === undefined) {
        warnings.push(`\`sandbox.${key}\` names ${path}, which does not exist, so it is left out. Create it first.`);
        return [];
      }
      // A link in a writable folder may be an earlier agent's.
      const outer = within ?? writable.find((folder) => folder !== path && isInside(folder, path));
      const isLedOut = outer !== undefined && !isInside(real(outer) ?? outer, source);
      const why = isLedOut ? `a link leads it out of ${outer}` : whyUnmountable(source, own);
      if (why)
        throw new Error(`\`sandbox.${key}\` names ${path}, which cannot be mounted, since ${why}. Name another path.`);
      return [
        {
          source,
          places:
            outer === undefined ? [source, path] : [join(outer, source.slice((real(outer) ?? outer).length)), source],
        },
      ];
    });
  const [readRoots, writeRoots] = [resolved('read', read), resolved('write', write)];
  const readOnly = [...readRoots.map(({ source }) => source), ...neverWritable.flatMap((path) => real(path) ?? [])];
  const mount = ({ source, places }: (typeof readRoots)[number], access: 'read' | 'write') => {
    // Where the link itself is there, it leads to the real path.
    for (const place of places)
      if (place === source || !mounts.shows(place)) mounts.add(place, access, 'extra', source);
  };

  const mountWorkspace = () =>
    mounts.add(workspace, mayWriteWorkspace(workspace, readOnly, task) ? 'write' : 'read', 'workspace');
  mountWorkspace();
  for (const root of writeRoots) {
    const why = whyReadOnly(root.source, readOnly, task);
    if (why) warnings.push(`${root.source} is read-only although \`sandbox.write\` names it, since ${why}.`);
    mount(root, why ? 'read' : 'write');
  }
  for (const source of readOnly) if (mounts.mayWrite(source)) mounts.cover(source, 'read', 'extra');
  for (const root of readRoots) mount(root, 'read');
  mountWorkspace();
  return warnings;
}

/** In the workspace a file is only made read-only, since git would take an empty one for a change. */
export function hide(mounts: Mounts, paths: readonly string[], workspace: string, emptyFile: string): void {
  for (const path of paths.flatMap((each) => (existsSync(each) && real(each)) || [])) {
    if (statSync(path).isDirectory()) mounts.cover(path, 'hidden', 'belay', null);
    else if (isInside(workspace, path) && !/\.sqlite|-wal$|-shm$/.test(path)) mounts.cover(path, 'read', 'guarded');
    else mounts.cover(path, 'hidden', 'belay', emptyFile);
  }
}
