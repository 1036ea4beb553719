import { hash } from 'node:crypto';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { patchFile } from '#archive/local-files';
import type { ChangedFile } from '#domain/changes/patch';
import type { LaunchSpec } from '#domain/launch';
import type { DataFolder } from '#platform/data-folder';
import type { Log } from '#platform/log';
import { logFailure } from '#platform/retry';
import type { WorkingTree, WorkingTrees } from '../ports/working-trees.js';
import { real } from '../sandbox/mounts.js';
import { repositoryAround } from '../sandbox/repository.js';
import { homeOf } from '../sandbox/roots.js';
import type { Sandboxes } from '../sandbox/sandboxes.js';
import { ShadowRepository, type State } from './shadow-repository.js';
import { Visits } from './visits.js';

/** Runs that work in one tree share its snapshots, so that many launches cost little more than one. */
export class GitTrees implements WorkingTrees {
  private readonly inUse = new Map<string, { readonly tree: SharedTree; users: number }>();
  private readonly folder: string;
  private removing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly data: DataFolder,
    runnerId: string,
    private readonly sandboxes: Pick<Sandboxes, 'sees' | 'wallsForGit'>,
    private readonly log: Log,
  ) {
    this.folder = join(data.runnerFolder, 'snapshots', runnerId);
  }

  rootOf(spec: LaunchSpec): string | undefined {
    const cwd = real(spec.cwd) ?? spec.cwd;
    const top = repositoryAround(cwd)?.top;
    // A repository of dotfiles spans the whole home folder, and is not the project of a folder below it.
    if (top !== cwd && top === real(homeOf(spec))) return undefined;
    return top !== undefined && (!spec.sandbox || this.sandboxes.sees(spec, top)) ? top : undefined;
  }

  open(spec: LaunchSpec, root: string): WorkingTree {
    const key = hash('sha1', JSON.stringify([root, spec.sandbox?.user, spec.sandbox?.hidden]));
    const visits = new Visits(join(this.data.runnerFolder, 'visits'), root);
    const folder = join(this.folder, key);
    const shared = this.inUse.get(key) ?? {
      tree: new SharedTree(() => this.shadowOf(spec, root, folder), visits),
      users: 0,
    };
    this.inUse.set(key, shared);
    shared.users++;
    return {
      visit: (agent) => {
        const visit = visits.begin(agent);
        return {
          snapshot: async () => {
            await visit.begun;
            const [state, all] = await shared.tree.snapshot();
            return { state, sharedWith: visit.othersAmong(all) };
          },
          end: () => visit.end().catch(logFailure(this.log, 'Noting that an agent has left its repository')),
        };
      },
      changes: (from, to) => shared.tree.changes(from as State, to as State),
      release: () => {
        if (--shared.users > 0) return;
        this.inUse.delete(key);
        const removed = shared.tree.idle().then(() => this.remove(folder));
        this.removing = Promise.all([this.removing, removed]);
      },
    };
  }

  async savePatch(runId: string, text: string): Promise<string> {
    const sha256 = hash('sha256', text);
    const file = patchFile(this.data, runId, sha256);
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    // The journal may name this patch already, so it is never seen half written.
    await writeFile(`${file}.new`, text, { mode: 0o600, flush: true });
    await rename(`${file}.new`, file);
    return sha256;
  }

  /** Removes the unredacted copies that an earlier runner left, except for those of the trees that are open again. */
  async removeLeftovers(): Promise<void> {
    const names = await readdir(this.folder).catch(() => []);
    for (const name of names.filter((each) => !this.inUse.has(each))) await this.remove(join(this.folder, name));
  }

  /** Resolves once nothing is left of the trees that were released. */
  async close(): Promise<void> {
    await this.removing;
  }

  private async shadowOf(spec: LaunchSpec, root: string, folder: string): Promise<ShadowRepository> {
    await this.removing;
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const confine = spec.sandbox && this.sandboxes.wallsForGit.bind(this.sandboxes, spec, spec.sandbox);
    return ShadowRepository.create(root, folder, { confine, dataFolder: real(this.data.path) ?? this.data.path });
  }

  private remove(folder: string): Promise<void> {
    return rm(folder, { recursive: true, force: true }).catch(logFailure(this.log, 'Removing snapshots', 'warn'));
  }
}

/** Takes one snapshot at a time. All who ask meanwhile get the next. */
class SharedTree {
  private shadow: ShadowRepository | undefined;
  private last: Promise<unknown> = Promise.resolve();
  private next: ReturnType<SharedTree['take']> | undefined;

  constructor(
    private readonly createShadow: () => Promise<ShadowRepository>,
    private readonly visits: Visits,
  ) {}

  snapshot(): ReturnType<SharedTree['take']> {
    if (this.next) return this.next;
    this.next = this.last.then(() => this.take());
    this.last = this.next.catch(() => undefined);
    return this.next;
  }

  async changes(from: State, to: State): Promise<ChangedFile[]> {
    if (!this.shadow) throw new Error('this runner has taken no snapshot of it');
    return this.shadow.changes(from, to);
  }

  idle(): Promise<unknown> {
    return this.last;
  }

  private async take() {
    this.next = undefined;
    // One that has never worked is made afresh, since the user may have mended what it copied.
    const shadow = this.shadow ?? (await this.createShadow());
    const state = await shadow.snapshot();
    this.shadow = shadow;
    return [state, await this.visits.all()] as const;
  }
}
