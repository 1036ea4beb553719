import { join } from 'node:path';
import { filesOf } from '#agents';
import type { LaunchSpec } from '#domain/launch';
import { isInside } from '#domain/policy/path-glob';
import { Refusal } from '#domain/refusals';
import type { SandboxSettings } from '#domain/sandbox-settings';
import type { DataFolder } from '#platform/data-folder';
import { describeError, ignoringErrors } from '#platform/errors';
import type { Log } from '#platform/log';
import { Notes } from '#platform/notes';
import { logFailure } from '#platform/retry';
import { runAbandonedChecks, type LateCheck } from './exit-check.js';
import { type GitWalls, gitWalls } from './git-walls.js';
import { Mounts, real } from './mounts.js';
import { probeSandbox, type Builder } from './probe.js';
import type { Repository } from './repository.js';
import { holdsMoreThanAProject, homeOf, mountRoots, withheldFrom, workspaceOf, type OwnFolders } from './roots.js';
import { Sandbox } from './sandbox.js';

/** Makes this runner's sandboxes. */
export class Sandboxes {
  /** By the user that the config names. Only successes are kept, so that a fix needs no restart. */
  private readonly builders = new Map<string | null, Promise<Builder>>();

  private readonly launches: string;
  private lateChecks: Promise<LateCheck[]> = Promise.resolve([]);

  constructor(
    private readonly data: DataFolder,
    private readonly log: Log,
  ) {
    this.launches = join(data.runnerFolder, 'launches');
  }

  /** Checks the workspaces of the sandboxes that this runner has not taken over. Call it before any launch. */
  checkAbandoned(): void {
    const { log } = this;
    this.lateChecks = runAbandonedChecks(this.launches).then(
      (checks) => {
        for (const warning of checks.flatMap(({ warnings }) => warnings)) log.warn(warning);
        return checks;
      },
      (error: unknown) => {
        logFailure(log, "Checking a killed runner's workspaces", 'warn')(error);
        return [];
      },
    );
  }

  /** Resolves once what a killed runner's agents left has been set aside. */
  async checked(): Promise<void> {
    await this.lateChecks;
  }

  /** The first launch in a folder where something was set aside is told. */
  async warningsFor({ cwd }: LaunchSpec): Promise<string[]> {
    const before = this.lateChecks;
    const isHere = ({ roots }: LateCheck) => roots.some((root) => isInside(root, real(cwd) ?? cwd));
    this.lateChecks = before.then((checks) => checks.filter((check) => !isHere(check)));
    return (await before).filter(isHere).flatMap(({ warnings }) => warnings);
  }

  /** Finds out before a run begins what would keep this launch from being confined. */
  async check(spec: LaunchSpec): Promise<void> {
    const { sandbox: settings } = spec;
    if (!settings) return;
    try {
      await this.builder(settings);
      const own = this.ownFolders(spec);
      // A task's worktree is made later, inside the data folder.
      mountRoots(new Mounts(), spec.task ? spec.cwd : workspaceOf(spec, own), settings, spec, own);
    } catch (error) {
      throw new Refusal(
        'sandbox_unavailable',
        `Nothing was launched, since it cannot be confined. ${describeError(error)}`,
      );
    }
  }

  async open(spec: LaunchSpec, settings: SandboxSettings, notes = Notes.NONE): Promise<Sandbox> {
    return new Sandbox(spec, settings, {
      builder: await this.builder(settings),
      files: await filesOf(spec),
      own: this.ownFolders(spec),
      launches: this.launches,
      homes: this.data.homesFolder,
      secretFiles: this.data.suppliedFiles(),
      notes,
    });
  }

  /** Whether a confined launch is shown the repository around its workspace. */
  sees(spec: LaunchSpec, top: string): boolean {
    const own = this.ownFolders(spec);
    return top === ignoringErrors(() => workspaceOf(spec, own)) || !holdsMoreThanAProject(top, spec, own);
  }

  async wallsForGit(
    spec: LaunchSpec,
    settings: SandboxSettings,
    repository: Repository,
    gitFolder: string,
  ): Promise<GitWalls> {
    const withheld = withheldFrom(spec, settings, this.ownFolders(spec), this.data.suppliedFiles());
    return gitWalls(await this.builder(settings), repository, gitFolder, withheld);
  }

  private ownFolders(spec: LaunchSpec): OwnFolders {
    return { home: real(homeOf(spec)) ?? homeOf(spec), data: real(this.data.path) ?? this.data.path };
  }

  private builder({ user }: SandboxSettings): Promise<Builder> {
    const builder = this.builders.get(user) ?? probeSandbox(user);
    this.builders.set(user, builder);
    builder.catch(() => this.builders.delete(user));
    return builder;
  }
}
