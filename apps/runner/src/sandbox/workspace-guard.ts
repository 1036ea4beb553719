import { isAbsolute, join } from 'node:path';
import type { AgentFiles } from '#agents';
import type { LaunchSpec } from '#domain/launch';
import { isInside } from '#domain/policy/path-glob';
import type { Notes } from '#platform/notes';
import { exitCheckFor, runExitCheck, saveExitCheck, takeExitCheck, type ExitCheck } from './exit-check.js';
import { GitMirror } from './git-mirror.js';
import { GitSettings } from './git-settings.js';
import { allowAdditions, guard, holdFolder, leadsIntoSettings, OTHER_SETTINGS } from './guards.js';
import type { Watched } from './leftovers.js';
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

interface NotedGuard {
  readonly mirrors: readonly { readonly outer: string; readonly inner: string; readonly returned?: string }[];
  readonly heldFolders: readonly string[];
}

/** Lets an agent work and commit in its writable folders, and leave nothing there that git or an agent would run. */
export class WorkspaceGuard {
  private readonly mirrors: GitMirror[] = [];
  private readonly releases: (() => void)[] = [];
  private watched: Watched | undefined;
  private check: ExitCheck | undefined;

  constructor(
    private readonly mounts: Mounts,
    private readonly notes: Notes,
  ) {}

  /** Call once the writable folders are mounted. Resolves to git's settings in the workspace. */
  async mount({ spec, workspace, files, user, scratch, isTooWide }: GuardedLaunch): Promise<GitSettings> {
    const { mounts } = this;
    const writable = mounts.all.flatMap(({ access, source }) => (access === 'write' && source) || []);
    const roots = [...new Set(writable)].filter((root) => statOf(root)?.isDirectory());
    const around = repositoryAround(workspace);
    const own = around && (around.top === workspace || !isTooWide(around.top)) ? around : undefined;
    const others = roots.flatMap((root) => (root !== own?.top && repositoryAt(root)) || []);
    const read = (repository: Repository | undefined) => GitSettings.read(repository, homeOf(spec), spec.env);
    const parts = (spec.sandbox?.write ?? []).flatMap(({ path, within }) => {
      const [part, whole] = [real(path), within && real(within)];
      return part && whole && mounts.mayWrite(part) ? { part, whole } : [];
    });
    const aroundParts = parts.flatMap(({ part }) => repositoryAround(part) ?? []);
    const [settings, otherSettings] = await Promise.all([
      read(own),
      Promise.all([...others, ...aroundParts].map(read)),
    ]);
    const names = [...files.inProject, ...OTHER_SETTINGS];
    const paths = [
      ...[settings, ...otherSettings].flatMap(({ sources }) => sources),
      ...ownProgramsOnPath(mounts, spec),
    ];
    // In the folder that was granted such a part is guarded, which it could not be as a root of its own.
    for (const { part, whole } of parts)
      if (leadsIntoSettings(whole, part, names) || paths.some((path) => isInside(real(path) ?? path, part)))
        throw new Error(
          `\`sandbox.write\` is narrowed to ${part}, from which git or an agent runs programs. Name another path.`,
        );

    // The runner made a plan's worktree, and no task has been in it while it is still the runner's.
    if (own && spec.task?.isolation && statOf(workspace)?.uid !== user.uid)
      for (const folder of [own.gitDir, workspace]) giveTo(user, folder);
    const access = !mounts.mayWrite(workspace) ? 'read' : spec.task?.isolation ? 'detached' : 'write';
    if (own) this.mirrors.push(...mountRepository(mounts, own, access, scratch));
    for (const other of others.filter(({ commonDir }) => commonDir !== own?.commonDir))
      this.mirrors.push(...mountRepository(mounts, other, 'write', scratch));

    const cwd = real(spec.cwd) ?? workspace;
    const addsTo = files.own?.addsTo;
    // An agent reads its own settings again as it runs, so those cannot wait for its exit.
    const ownFolders = files.own?.inProject.filter((name) => /^[^/]+\/$/.test(name) && name !== addsTo) ?? [];
    const heldFolders = ownFolders.map((name) => join(cwd, name.slice(0, -1))).filter((path) => mounts.mayWrite(path));
    const mirrors = this.mirrors.map(({ outer, inner, returned }) => ({ outer, inner, returned: returned?.source }));
    this.notes.set('guard', { mirrors, heldFolders } satisfies NotedGuard);
    this.start(heldFolders);
    const atTop = (name: string) => [...roots, cwd].map((root) => join(root, name.replace(/\/$/, '')));
    const guarded = [...new Set([...names.flatMap(atTop), ...paths])];
    for (const path of guarded) guard(mounts, path);
    for (const folder of addsTo ? [...foldersBetween('/', cwd), cwd] : [])
      allowAdditions(mounts, join(folder, addsTo ?? ''));

    const gitFolders = this.mirrors.flatMap(({ outer }) => REFS.map((name) => join(outer, name)));
    this.watched = {
      roots: roots.filter((root) => !roots.some((other) => other !== root && isInside(other, root))),
      names,
      paths: [...new Set([...paths, ...guarded.filter((path) => statOf(path))])],
      absent: [...guarded, ...atTop('.git')].filter((path) => !statOf(path)),
      gitFolders: gitFolders.filter((folder) => mounts.mayWrite(folder)),
      since: statOf(scratch)?.ctimeMs ?? 0,
    };
    return settings;
  }

  /** Call once all is mounted. If this runner and its keeper are killed, the next finds in `scratch` what there is to check. */
  begin(scratch: string): void {
    if (!this.watched) return;
    this.check = exitCheckFor(this.mounts, this.watched);
    this.releases.push(saveExitCheck(scratch, this.check, this.notes));
  }

  /** In place of `mount` and `begin`, for a sandbox that an earlier runner made. */
  resume(scratch: string): void {
    const { check, release } = takeExitCheck(scratch, this.notes);
    this.check = check;
    this.releases.push(release);
    for (const { path, access, purpose, source } of check.mounts) this.mounts.add(path, access, purpose, source);
    const { mirrors = [], heldFolders = [] } = this.notes.get<NotedGuard>('guard') ?? {};
    for (const { outer, inner, returned } of mirrors)
      this.mirrors.push(new GitMirror(outer, inner, returned === undefined ? null : new RegExp(returned)));
    this.start(heldFolders);
  }

  /** Call once nothing runs inside. Resolves to warnings. */
  async finish(): Promise<string[]> {
    const lost = await Promise.all(
      this.mirrors.map(async (mirror) => (await mirror.finish()).map((name) => join(mirror.outer, name))),
    );
    return [
      ...lost.flat().map((path) => `What the agent wrote to ${path} was not kept outside its sandbox.`),
      ...(this.check ? await runExitCheck(this.check) : []),
    ];
  }

  close(): void {
    for (const mirror of this.mirrors) mirror.stop();
    for (const release of this.releases.splice(0)) release();
  }

  private start(heldFolders: readonly string[]): void {
    for (const mirror of this.mirrors) mirror.start(this.notes.at(mirror.inner));
    for (const path of heldFolders) this.releases.push(holdFolder(path, this.notes));
  }
}

/** Where the agent could put a program that the next launch would take for the system's, as in an active virtualenv. */
function ownProgramsOnPath(mounts: Mounts, { env }: LaunchSpec): string[] {
  const folders = [env.PATH, process.env.PATH].flatMap((list) => list?.split(':') ?? []).filter(isAbsolute);
  return [...new Set(folders.map((folder) => real(folder) ?? folder))]
    .filter((folder) => mounts.mayWrite(folder))
    .flatMap((folder) => ['bwrap', 'git'].map((name) => join(folder, name)));
}
