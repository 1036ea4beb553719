import { join } from 'node:path';
import type { AgentFiles } from '#agents';
import type { LaunchSpec } from '#domain/launch';
import { isInside } from '#domain/policy/path-glob';
import type { GitMirror } from './git-mirror.js';
import { GitSettings } from './git-settings.js';
import { allowAdditions, guard, holdFolder, OTHER_SETTINGS } from './guards.js';
import { setLeftoversAside, type Watched } from './leftovers.js';
import { foldersBetween, real, statOf, type Mounts } from './mounts.js';
import { mountRepository, REFS, repositoryAround, repositoryAt, type Repository } from './repository.js';
import { homeOf } from './roots.js';
import { giveTo, type SandboxUser } from './user.js';

export interface GuardedLaunch {
  readonly spec: LaunchSpec;
  readonly workspace: string;
  readonly files: AgentFiles;
  readonly user: SandboxUser;
  /** A folder of the launch's own, which goes with it. */
  readonly scratch: string;
  /** Whether a folder holds more than a project, as the home folder does. */
  readonly isTooWide: (path: string) => boolean;
}

/** Lets an agent work and commit in its writable folders, and leave nothing there that git or an agent would run. */
export class WorkspaceGuard {
  private readonly mirrors: GitMirror[] = [];
  private readonly releases: (() => void)[] = [];
  private watched: Watched | undefined;

  constructor(private readonly mounts: Mounts) {}

  /** Call once the writable folders are mounted. Resolves to git's files for the private home. */
  async mount({ spec, workspace, files, user, scratch, isTooWide }: GuardedLaunch): Promise<Record<string, string>> {
    const { mounts } = this;
    const writable = mounts.all.flatMap(({ access, source }) => (access === 'write' && source) || []);
    const roots = [...new Set(writable)].filter((root) => statOf(root)?.isDirectory());
    const around = repositoryAround(workspace);
    const own = around && (around.top === workspace || !isTooWide(around.top)) ? around : undefined;
    const others = roots.flatMap((root) => (root !== own?.top && repositoryAt(root)) || []);
    const read = (repository: Repository | undefined) => GitSettings.read(repository, homeOf(spec), spec.env);
    const [settings, otherSettings] = await Promise.all([read(own), Promise.all(others.map(read))]);

    // The runner made a plan's worktree, and no task has been in it while it is still the runner's.
    if (own && spec.task?.isolation && statOf(workspace)?.uid !== user.uid)
      for (const folder of [own.gitDir, workspace]) giveTo(user, folder);
    const access = !mounts.mayWrite(workspace) ? 'read' : spec.task?.isolation ? 'detached' : 'write';
    if (own) this.mirrors.push(...mountRepository(mounts, own, access, scratch));
    for (const other of others.filter(({ commonDir }) => commonDir !== own?.commonDir))
      this.mirrors.push(...mountRepository(mounts, other, 'write', scratch));
    for (const mirror of this.mirrors) mirror.start();

    const cwd = real(spec.cwd) ?? workspace;
    const addsTo = files.own?.addsTo;
    // An agent reads its own settings again as it runs, so those cannot wait for its exit.
    const ownFolders = files.own?.inProject.filter((name) => /^[^/]+\/$/.test(name) && name !== addsTo) ?? [];
    for (const path of ownFolders.map((name) => join(cwd, name.slice(0, -1))))
      if (mounts.mayWrite(path)) this.releases.push(holdFolder(path));
    const names = [...files.inProject, ...OTHER_SETTINGS];
    const paths = [settings, ...otherSettings].flatMap(({ sources }) => sources);
    for (const path of [...[...roots, cwd].flatMap((root) => names.map((name) => join(root, name))), ...paths])
      guard(mounts, path);
    for (const folder of addsTo ? [...foldersBetween('/', cwd), cwd] : [])
      allowAdditions(mounts, join(folder, addsTo ?? ''));

    const gitFolders = this.mirrors.flatMap(({ outer }) => REFS.map((name) => join(outer, name)));
    this.watched = {
      roots: roots.filter((root) => !roots.some((other) => other !== root && isInside(other, root))),
      names,
      paths,
      gitFolders: gitFolders.filter((folder) => mounts.mayWrite(folder)),
      since: statOf(scratch)?.ctimeMs ?? 0,
    };
    return settings.homeFiles(mounts);
  }

  /** Call once nothing runs inside. Resolves to warnings. */
  async finish(): Promise<string[]> {
    const lost = await Promise.all(
      this.mirrors.map(async (mirror) => (await mirror.finish()).map((name) => join(mirror.outer, name))),
    );
    return [
      ...lost.flat().map((path) => `What the agent wrote to ${path} was not kept outside its sandbox.`),
      ...(this.watched ? await setLeftoversAside(this.mounts, this.watched) : []),
    ];
  }

  close(): void {
    for (const mirror of this.mirrors) mirror.stop();
    for (const release of this.releases.splice(0)) release();
  }
}
