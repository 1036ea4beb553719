import { execFile } from 'node:child_process';
import { readdirSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isInside } from '#domain/policy/path-glob';
import { ignoringErrors } from '#platform/errors';
import { isHarmlessGitConfig } from './git-settings.js';
import { linksIn, NOT_SETTINGS } from './guards.js';
import { real, statOf, type Mounts } from './mounts.js';
import { SYSTEM_PATH } from './probe.js';

const SUFFIX = '.untrusted';
const SEARCH_MS = 60_000;
const NAMED_MAX = 10;

export interface Watched {
  /** The real paths of the writable folders. */
  readonly roots: readonly string[];
  /** The settings of any folder, by their paths from it. */
  readonly names: readonly string[];
  /** Single paths to check besides, such as those from which git takes hooks or settings. */
  readonly paths: readonly string[];
  /** Git's writable folders, where it would write through any link. */
  readonly gitFolders: readonly string[];
  /** The settings and repositories that the writable folders did not have at their top. */
  readonly absent: readonly string[];
  /** When the sandbox was made, by the clock that stamps files. */
  readonly since: number;
}

/**
 * A mount cannot guard a file that does not exist yet without leaving an empty one in the project. So once the agent
 * has exited, this renames whatever has appeared or changed that git or an agent would obey. Resolves to warnings.
 */
export async function setLeftoversAside(mounts: Mounts, watched: Watched): Promise<string[]> {
  const { roots, names, paths, gitFolders, absent, since } = watched;
  /** A file keeps its time when its folder is moved, as from the name that an earlier check gave that. */
  const isChanged = (path: string, mayBeMoved = absent.some((each) => isInside(each, path))): boolean => {
    const stats = statOf(path);
    const isNew = stats !== undefined && (mayBeMoved || stats.ctimeMs >= since);
    const entries = stats?.isDirectory() ? ignoringErrors(() => readdirSync(path)) : undefined;
    return entries?.some((name) => !NOT_SETTINGS.includes(name) && isChanged(join(path, name), isNew)) ?? isNew;
  };
  const isLink = (path: string) => statOf(path)?.isSymbolicLink() ?? false;
  /** A link on the way counts in the place of what lies behind it. */
  const firstLinkTo = (path: string): string =>
    real(dirname(path)) === dirname(path) ? path : firstLinkTo(dirname(path));
  const settingsAt = (path: string) => [firstLinkTo(path)].filter((each) => each === path || isLink(each));

  const firstNames = new Set(['.git', 'HEAD', ...names.map((name) => name.split('/')[0] ?? '')]);
  const wanted = [...firstNames].flatMap((name, index) => [...(index > 0 ? ['-o'] : []), '-name', name]);
  const [search, links] = await Promise.all([find(roots, ['(', ...wanted, ')']), find(gitFolders, ['-type', 'l'])]);
  const suspects = [...links.found, ...paths.flatMap(settingsAt)];
  const configs: string[] = [];
  const settings: string[] = [];
  for (const path of search.found.filter((each) => mounts.mayWrite(each))) {
    const [folder, name] = [dirname(path), basename(path)];
    if (name === '.git') suspects.push(...(statOf(path)?.isDirectory() ? [] : [path]));
    else if (name === 'HEAD') {
      if (!['objects', 'commondir'].some((part) => statOf(join(folder, part)))) continue;
      const hooks = join(folder, 'hooks');
      const each = isLink(hooks) ? undefined : ignoringErrors(() => readdirSync(hooks));
      suspects.push(join(folder, 'commondir'));
      suspects.push(...(each?.filter((hook) => !hook.includes('.')).map((hook) => join(hooks, hook)) ?? [hooks]));
      configs.push(join(folder, 'config'), join(folder, 'config.worktree'));
    } else if (!folder.includes('/node_modules/')) {
      const own = names.filter((each) => each.split('/')[0] === name);
      settings.push(...own.map((each) => join(folder, each.replace(/\/$/, ''))));
    }
  }
  suspects.push(...settings.flatMap(settingsAt));
  for (const config of configs.filter((each) => isChanged(each)))
    if (!(await isHarmlessGitConfig(config))) suspects.push(config);

  // A link that was there may lead to a file that was not, or that no mount guarded.
  const linked = [...new Set([...settings, ...paths])]
    .filter((path) => settingsAt(path).includes(path))
    .flatMap((path) => (isChanged(path) && mounts.mayWrite(path) ? [] : [path, ...linksIn(path)].filter(isLink)))
    .flatMap((link) => real(link) ?? [])
    .filter((target) => !mounts.isRoot(target));
  const left = [...new Set([...suspects, ...linked])].filter((path) => mounts.mayWrite(path) && isChanged(path));
  const kept = left.filter((path) => !setAside(path));
  const renamed = left.filter((path) => !kept.includes(path));
  const why = 'changed while the agent was confined, and could run programs outside';
  return [
    renamed.length > 0 &&
      `${listed(renamed)} ${why}. Belay added ${SUFFIX} to the name: read it before you take that off.`,
    kept.length > 0 &&
      `${listed(kept)} ${why}. Belay could not rename it: read it before you run git or an agent there.`,
    search.problem && `Not all of the workspace could be checked for new hooks and settings (${search.problem}).`,
  ].filter((warning) => typeof warning === 'string');
}

export function listed(paths: readonly string[]): string {
  const more = paths.length - NAMED_MAX;
  return `${paths.slice(0, NAMED_MAX).join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}

function setAside(path: string): boolean {
  let target = path + SUFFIX;
  for (let number = 2; statOf(target); number++) target = `${path}.${number}${SUFFIX}`;
  ignoringErrors(() => renameSync(path, target));
  return !statOf(path);
}

/** It follows no link. */
function find(roots: readonly string[], test: readonly string[]): Promise<{ found: string[]; problem?: string }> {
  if (roots.length === 0) return Promise.resolve({ found: [] });
  const options = { env: { PATH: SYSTEM_PATH }, timeout: SEARCH_MS, maxBuffer: 2 ** 26 };
  return new Promise((resolve) => {
    execFile('find', [...roots, '-ignore_readdir_race', ...test, '-print0'], options, (failure, stdout, stderr) => {
      const found = stdout.split('\0').slice(0, -1);
      // Node cannot name a path that is not UTF-8.
      const unnamed = found.find((path) => path.includes('\uFFFD'));
      const problem = failure ? stderr.split('\n')[0] || 'it is too large' : unnamed && `${unnamed} has no valid name`;
      resolve({ found, ...(problem && { problem }) });
    });
  });
}
