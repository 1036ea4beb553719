import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import type { AgentFiles, AgentPlace } from '#agents';
import { parseSettings } from '#agents/common/json';
import type { LaunchSpec } from '#domain/launch';
import { isInside } from '#domain/policy/path-glob';
import type { NetworkRecord, SandboxRecord } from '#domain/sandbox/record';
import type { SandboxSettings } from '#domain/sandbox-settings';
import { describeError, ignoringErrors } from '#platform/errors';
import type { Notes } from '#platform/notes';
import { packageFile } from '#platform/package-file';
import { confining } from './bubblewrap.js';
import { Loopback } from './loopback.js';
import { Mounts, real } from './mounts.js';
import { PrivateHome, type Rewrite } from './private-home.js';
import type { Builder } from './probe.js';
import { readOwnFile } from './own-file.js';
import {
  hide,
  holdsMoreThanAProject,
  homeOf,
  mountRoots,
  withheldFrom,
  workspaceOf,
  type OwnFolders,
} from './roots.js';
import { LAUNCH_FOLDER, SETUP_FILE, type Setup } from './setup.js';
import { belaysOwnPrograms, mountPrograms, mountSystem, toolchainsOf, toolServerPackages } from './toolchains.js';
import { giveTo, warnIfNotTheirs } from './user.js';
import { UsersFiles } from './users-files.js';
import { variablesFor } from './variables.js';
import { WorkspaceGuard } from './workspace-guard.js';

export interface SandboxParts {
  readonly builder: Builder;
  readonly files: AgentFiles;
  readonly own: OwnFolders;
  /** The folders for each launch's private files, and for the agents' homes. */
  readonly launches: string;
  readonly homes: string;
  /** Belay's secrets that lie outside its data folder. */
  readonly secretFiles: readonly string[];
  /** With these the next runner takes the sandbox over. They are cleared when it is closed. */
  readonly notes: Notes;
}

export interface Confined extends Pick<LaunchSpec, 'argv' | 'env'> {
  readonly record: SandboxRecord;
  readonly warnings: readonly string[];
}

/** The walls around one process. All that it is to have is added before `confine`. */
export class Sandbox {
  readonly loopback: Loopback;
  /** The agent can read what is put here, at the path that `place` gives. */
  readonly privateDir: string;
  private readonly folder: string;
  private readonly mounts = new Mounts();
  private readonly guard: WorkspaceGuard;
  private readonly workspace: string;
  private readonly home: PrivateHome;
  private readonly users: UsersFiles;
  private readonly variables: Record<string, string | undefined> = {};
  private readonly closers: (() => void)[] = [];

  readonly place: AgentPlace = {
    listen: (server, name) => Promise.resolve(this.loopback.listen('hooks', server, this.loopback.portFor(name))),
    freePort: () => Promise.resolve(this.loopback.reservePort()),
    connect: (port) => this.loopback.connect(port),
    pathOf: (file) => join(LAUNCH_FOLDER, relative(this.privateDir, file)),
    show: (folder, parent) => {
      this.mounts.add(parent, 'private', 'home', null);
      this.mounts.add(join(parent, basename(folder)), 'read', 'belay', folder);
    },
    readOwn: (path, read) => readOwnFile(this.mounts, path, read),
    readToCopy: (path) => {
      // A link in the workspace may be an earlier agent's.
      const isInWorkspace = [this.spec.cwd, this.workspace].some((folder) => isInside(folder, path));
      const text = ignoringErrors(() => this.users.read(path, isInWorkspace ? this.workspace : '/'));
      return Promise.resolve(parseSettings(text ?? ''));
    },
  };

  constructor(
    private readonly spec: LaunchSpec,
    readonly settings: SandboxSettings,
    private readonly parts: SandboxParts,
  ) {
    const { builder, files, own, secretFiles, notes } = parts;
    this.loopback = new Loopback(notes);
    this.guard = new WorkspaceGuard(this.mounts, notes);
    this.workspace = workspaceOf(spec, own);
    const home = homeOf(spec);
    const owner = {
      agent: files.owner,
      project: spec.task?.isolation?.checkout ?? this.workspace,
      mayEdit: spec.task?.grants.includes('edit') ?? true,
      home,
      user: builder.user,
    };
    this.users = new UsersFiles(own, withheldFrom(spec, settings, own, secretFiles));
    this.home = new PrivateHome(parts.homes, owner, files.own?.inHome(home, spec.env), this.users);
    mountSystem(this.mounts);
    this.home.mount(this.mounts, spec.env);
    mkdirSync(parts.launches, { recursive: true, mode: 0o700 });
    this.folder = notes.once('folder', () => realpathSync(mkdtempSync(join(parts.launches, 'sandbox-'))));
    this.privateDir = join(this.folder, 'shared');
    mkdirSync(this.privateDir, { recursive: true, mode: 0o700 });
  }

  /** These outrank the launch's own. Undefined removes one. */
  setVariables(variables: Readonly<Record<string, string | undefined>>): void {
    Object.assign(this.variables, variables);
  }

  /** Changes the agent's copy of each of its settings and logins. */
  rewriteHomeFiles(rewrite: Rewrite): void {
    this.home.rewrites.push(rewrite);
  }

  onClose(action: () => void): void {
    this.closers.push(action);
  }

  /** The command and variables that run this one confined. */
  async confine({ argv, env }: Pick<LaunchSpec, 'argv' | 'env'>, network?: NetworkRecord): Promise<Confined> {
    const { spec, mounts, folder, privateDir } = this;
    const { builder } = this.parts;
    const cwd = real(spec.cwd) ?? spec.cwd;
    const { warnings, gitFiles } = await this.mountFiles();
    const seeds = this.home.seed(mounts, privateDir, [cwd, spec.task?.origin ?? cwd], gitFiles);
    this.mountBelays();
    this.home.checkMountPoints(mounts);
    this.guard.begin(folder);
    const setup: Setup = { ...this.loopback.awaitHandover(privateDir), expected: mounts.expected, seeds };
    writeFileSync(join(privateDir, SETUP_FILE), JSON.stringify(setup));
    const filter = join(folder, 'filter');
    writeFileSync(filter, builder.filter);
    for (const own of [folder, spec.task?.outputs]) if (own) giveTo(builder.user, own);

    const entry = [process.execPath, packageFile('dist/bin/sandbox-entry.cjs'), ...argv];
    const record: SandboxRecord = {
      user: builder.user.name,
      mounts: mounts.all.map(({ path, access, purpose }) => ({ path, access, purpose })),
      listeners: this.loopback.listeners,
      network,
    };
    this.parts.notes.set('confined', { record, warnings });
    return {
      argv: confining({ ...builder, filter, mounts: mounts.all, cwd }, entry),
      env: variablesFor({ ...env, HOME: homeOf(spec) }, cwd, builder.user, this.variables),
      warnings,
      record,
    };
  }

  /** Call first for a sandbox that an earlier runner made. Its walls have stood meanwhile. */
  resume(): void {
    this.guard.resume(this.folder);
  }

  /** In place of `confine` for such a sandbox. Throws if its keys would now go to a provider that it was not given. */
  asConfined(network: NetworkRecord | undefined): Pick<Confined, 'record' | 'warnings'> {
    const confined = this.parts.notes.get<Pick<Confined, 'record' | 'warnings'>>('confined');
    const added = network?.providers.find((provider) => !confined?.record.network?.providers.includes(provider));
    if (!confined || added) throw new Error(`Its settings now name another model provider, ${added ?? ''}.`);
    return confined;
  }

  /** Call once nothing runs inside, and before `close`. Resolves to warnings about what the agent has left. */
  inspect(): Promise<string[]> {
    return this.guard
      .finish()
      .catch((error: unknown) => [
        `The workspace could not be checked for new hooks and settings (${describeError(error)}).`,
      ]);
  }

  close(): void {
    for (const action of this.closers.splice(0)) action();
    this.loopback.close();
    this.parts.notes.clear();
    ignoringErrors(() => rmSync(this.folder, { recursive: true, force: true }));
    this.guard.close();
  }

  private async mountFiles(): Promise<{ warnings: string[]; gitFiles: Record<string, string> }> {
    const { spec, settings, mounts, workspace } = this;
    const { builder, own, files } = this.parts;
    const home = homeOf(spec);
    const warnings = mountRoots(mounts, workspace, settings, spec, own);
    const isWide = (path: string) => holdsMoreThanAProject(path, spec, own);
    const { user } = builder;
    const git = await this.guard.mount({ spec, workspace, files, user, scratch: this.folder, isTooWide: isWide });
    const gitFiles = git.homeFiles(mounts, this.users);
    if (mounts.mayWrite(workspace)) warnings.push(...warnIfNotTheirs(user, workspace));
    const isTooWide = (path: string) => isWide(path) || isInside(path, workspace);
    const installation = files.own?.inHome(home, spec.env).installation ?? [];
    mountPrograms(mounts, [...toolchainsOf(spec, home, mounts), ...installation], 'toolchain', isTooWide);
    mountPrograms(mounts, [...belaysOwnPrograms(), ...(spec.tools ? toolServerPackages() : [])], 'belay', isTooWide);
    return { warnings, gitFiles };
  }

  /** Comes last, so that no other mount shows what it hides. */
  private mountBelays(): void {
    const { spec, mounts, workspace } = this;
    const empty = join(this.folder, 'empty');
    writeFileSync(empty, '');
    hide(mounts, this.users.withheld, workspace, empty);
    if (spec.task?.outputs) mounts.add(spec.task.outputs, 'read', 'belay', real(spec.task.outputs));
    mounts.add(LAUNCH_FOLDER, 'read', 'belay', this.privateDir);
  }
}
