import { hash } from 'node:crypto';
import { chownSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import type { HomeFiles } from '#agents';
import { parseSettings } from '#agents/common/json';
import type { LaunchSpec } from '#domain/launch';
import { isInside } from '#domain/policy/path-glob';
import { ignoringErrors } from '#platform/errors';
import { foldersBetween, real, statOf, type Mounts } from './mounts.js';
import { LAUNCH_FOLDER, type Seed } from './setup.js';
import type { SandboxUser } from './user.js';
import type { UsersFiles } from './users-files.js';

const FOLDER_VARIABLES = ['XDG_CONFIG_HOME', 'XDG_CACHE_HOME', 'XDG_DATA_HOME', 'XDG_STATE_HOME'];

/** Takes the path and the text of a file of the user's, which is empty if there is none, and gives the text that the agent gets. */
export type Rewrite = (path: string, text: string) => string;

/** Whose home it is. No two projects share one, since it holds the conversations about them. */
export interface HomeOwner {
  readonly agent: string;
  readonly project: string;
  /** An agent that may not edit could otherwise leave a start-up file for one that may. */
  readonly mayEdit: boolean;
  readonly home: string;
  readonly user: SandboxUser;
}

/** What an agent has in the place of the user's home folder. It lasts between runs, and nothing outside reads it. */
export class PrivateHome {
  readonly rewrites: Rewrite[] = [];
  private readonly folder: string;

  constructor(
    homes: string,
    private readonly owner: HomeOwner,
    private readonly files: HomeFiles | undefined,
    private readonly users: UsersFiles,
  ) {
    const { agent, project, mayEdit, home, user } = owner;
    this.folder = join(
      homes,
      `${agent}-${hash('sha256', JSON.stringify([project, mayEdit, home, user.uid])).slice(0, 16)}`,
    );
  }

  /** A variable may move one of the agent's folders out of the home, and that one is then private too. */
  mount(mounts: Mounts, env: LaunchSpec['env']): void {
    const { home, user } = this.owner;
    const wanted = [home, ...FOLDER_VARIABLES.flatMap((name) => env[name] ?? []), ...(this.files?.folders ?? [])];
    for (const path of wanted.filter(isAbsolute).map((each) => join(each, '.'))) {
      if (path === '/' || mounts.holding(path)?.purpose === 'home') continue;
      const source = join(this.folder, path === home ? 'home' : hash('sha256', path).slice(0, 16));
      mkdirSync(source, { recursive: true, mode: 0o700 });
      if (user.isOther) chownSync(source, user.uid, user.gid);
      mounts.add(path, 'private', 'home', real(source));
    }
  }

  /** Mounts the user's folders of settings, and copies the files into `launchFolder` for the sandbox to take. */
  seed(
    mounts: Mounts,
    launchFolder: string,
    project: readonly string[],
    more: Readonly<Record<string, string>>,
  ): Seed[] {
    const { settings = [], logins = [] } = this.files ?? {};
    let count = 0;
    const copy = (content: string) => {
      writeFileSync(join(launchFolder, `seed-${++count}`), content, { mode: 0o600 });
      return join(LAUNCH_FOLDER, `seed-${count}`);
    };
    const seedOf = (path: string): Seed[] => {
      const stats = ignoringErrors(() => statSync(path));
      if (stats?.isDirectory()) return this.mountSettings(mounts, path);
      const found = this.users.read(path);
      const own = found === undefined ? '' : this.forProject(path, found, project);
      const text = this.rewrites.reduce((each, rewrite) => rewrite(path, each), own);
      const isLogin = logins.includes(path);
      if (found === undefined && text === '') return isLogin ? [] : [{ path, from: null }];
      return [{ path, from: copy(text), ...(isLogin && stats && { unlessNewerThan: stats.mtimeMs }) }];
    };
    const isPrivate = (path: string) => mounts.holding(path)?.purpose === 'home';
    return [
      ...[...settings, ...logins].filter(isPrivate).flatMap(seedOf),
      ...Object.entries(more).flatMap(([path, text]) => (isPrivate(path) ? { path, from: copy(text) } : [])),
    ].filter(({ path }) => !mounts.all.some((mount) => isInside(path, mount.path)));
  }

  /** Bubblewrap makes each mount point before it is confined itself, so none may lie behind a link of the agent's. */
  checkMountPoints(mounts: Mounts): void {
    for (const { path } of mounts.all) {
      const holder = mounts.holding(join(path, '..'));
      if (holder?.purpose !== 'home' || holder.access !== 'private' || holder.source === null) continue;
      const point = join(holder.source, relative(holder.path, path));
      const link = [...foldersBetween(holder.source, point), point].find((each) => statOf(each)?.isSymbolicLink());
      if (link)
        throw new Error(`An earlier agent left a link on the way to ${path} in its private home. Remove ${link}.`);
    }
  }

  /** If Belay adds something to the folder, that is in memory, and the user's entries are mounted one by one. */
  private mountSettings(mounts: Mounts, folder: string): [] {
    const paths =
      mounts.holding(folder)?.path === folder ? readdirSync(folder).map((name) => join(folder, name)) : [folder];
    for (const path of paths) {
      const source = real(path);
      if (source && this.users.mayShow(source)) mounts.add(path, 'read', 'home', source);
    }
    return [];
  }

  private forProject(path: string, text: string, project: readonly string[]): string {
    const trim = this.files?.forProject?.[path];
    return trim ? JSON.stringify(trim(parseSettings(text) ?? {}, project)) : text;
  }
}
