import { hash } from 'node:crypto';
import { constants } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { ChangedFile } from '#domain/changes/patch';
import { isInside } from '#domain/policy/path-glob';
import type { TreeState } from '../ports/working-trees.js';
import { real } from '../sandbox/mounts.js';
import { repositoryAt } from '../sandbox/repository.js';
import { diffTrees, fieldsOf, textOf } from './diff-trees.js';
import { selectFiles, type Skipped } from './select-files.js';
import { type Confine, readPlainFile, type ShadowGit, shadowGit } from './shadow-git.js';

/** Submodules and other repositories inside a tree, at any depth. Each costs a snapshot of its own. */
const NESTED_MAX = 16;

interface Options {
  readonly confine: Confine | undefined;
  /** Never snapshotted, though it may lie in a repository. */
  readonly dataFolder: string;
}

interface State extends TreeState {
  readonly skipped: ReadonlyMap<string, Skipped>;
  readonly nested: ReadonlyMap<string, State>;
}

/** Snapshots one working tree into a git folder of Belay's own. Call `snapshot` once at a time. */
export class ShadowRepository {
  /** Of the index as it stands, if that is known. */
  private tree: string | undefined;
  private readonly nested = new Map<string, ShadowRepository>();
  /** Runs that started together and end together ask for the same. */
  private lastChanges: { readonly key: string; readonly files: Promise<ChangedFile[]> } | undefined;

  private constructor(
    private readonly top: string,
    private readonly folder: string,
    private readonly git: ShadowGit,
    private readonly options: Options,
    /** Its path in the outermost tree, with a slash at the end. */
    private readonly prefix: string,
    private readonly room: { nested: number },
  ) {}

  static async create(top: string, folder: string, options: Options, prefix = '', room = { nested: NESTED_MAX }) {
    const repository = real(top) === top ? repositoryAt(top) : undefined;
    if (!repository) throw new Error('it is no longer a git repository');
    const git = await shadowGit(repository, await mkdtemp(join(folder, 'git-')), options.confine);
    return new ShadowRepository(top, folder, git, options, prefix, room);
  }

  async snapshot(): Promise<State> {
    const { top, git, options } = this;
    const own = isInside(top, options.dataFolder) ? [`:(exclude,literal)${relative(top, options.dataFolder)}`] : [];
    // Not `git add` or `git status`, which would run git in each submodule, under that one's own settings.
    const [statuses, others, submodules] = await Promise.all([
      git(['diff-files', '--name-status', '-z', '--ignore-submodules=dirty', '--', ...own]).then(fieldsOf),
      git(['ls-files', '--others', '--exclude-standard', '-z', '--', ...own]).then(fieldsOf),
      this.submodules(),
    ]);
    const tracked = (isRemoved: boolean) =>
      statuses.filter((_, at) => at % 2 === 1 && (statuses[at - 1] === 'D') === isRemoved);
    const { paths, skipped } = await selectFiles(
      top,
      tracked(false),
      others.filter((path) => !path.endsWith('/')),
    );
    // Git refuses to look at a file whose folder has become a link, so it is not asked to.
    await this.updateIndex(['--force-remove'], tracked(true));
    await this.updateIndex(['--add', '--remove', '--replace'], paths);
    const tree = (this.tree ??= (await git(['write-tree', '--missing-ok'])).trim());

    const nested = new Map<string, State>();
    for (const path of new Set([...submodules, ...others.filter((each) => each.endsWith('/'))])) {
      const state = await this.snapshotNested(path).catch(() => undefined);
      if (state) nested.set(path, state);
      else skipped.set(path, { why: 'repository', version: '' });
    }
    const key = hash(
      'sha1',
      JSON.stringify([tree, [...skipped], Array.from(nested, ([path, each]) => path + each.key)]),
    );
    const state: State = { tree, key, skipped, nested, changesSince: (from) => this.changes(from as State, state) };
    return state;
  }

  private async updateIndex(flags: readonly string[], paths: readonly string[]): Promise<void> {
    if (paths.length === 0) return;
    this.tree = undefined;
    await this.git(['update-index', ...flags, '-z', '--stdin'], { input: `${paths.join('\0')}\0` });
  }

  /** Those that are checked out. */
  private async submodules(): Promise<string[]> {
    const text = (await readPlainFile(join(this.top, '.gitmodules'), constants.O_NOFOLLOW))?.bytes.toString('latin1');
    const paths = Array.from(text?.matchAll(/^[ \t]*path[ \t]*=[ \t]*"?([^\r\n"]+)/gm) ?? [], ([, path = '']) =>
      path.trim(),
    );
    const isBelow = (path: string) => relative(this.top, join(this.top, path)) === path && !path.startsWith('../');
    return paths
      .filter((path) => path !== '..' && isBelow(path) && real(join(this.top, textOf(path), '.git')))
      .map((path) => `${path}/`);
  }

  private async snapshotNested(path: string): Promise<State | undefined> {
    const { folder, options, room } = this;
    if (!this.nested.has(path) && room.nested-- > 0) {
      const inner = textOf(path);
      const top = join(this.top, inner.slice(0, -1));
      this.nested.set(path, await ShadowRepository.create(top, folder, options, this.prefix + inner, room));
    }
    return this.nested.get(path)?.snapshot();
  }

  private changes(from: State, to: State): Promise<ChangedFile[]> {
    if (from.key === to.key) return Promise.resolve([]);
    const key = from.key + to.key;
    if (this.lastChanges?.key === key) return this.lastChanges.files;
    const files = this.compare(from, to);
    this.lastChanges = { key, files };
    files.catch(() => (this.lastChanges = undefined));
    return files;
  }

  private async compare(from: State, to: State): Promise<ChangedFile[]> {
    const gaps = new Map<string, Skipped['why']>();
    for (const [path, { why }] of [...from.skipped, ...to.skipped])
      if (from.skipped.get(path)?.version !== to.skipped.get(path)?.version) gaps.set(path, why);
    const inner: ChangedFile[][] = [];
    for (const path of new Set([...from.nested.keys(), ...to.nested.keys()])) {
      const [before, after] = [from.nested.get(path), to.nested.get(path)];
      const files = before && (await after?.changesSince(before).catch(() => undefined));
      if (files) inner.push([...files]);
      else gaps.set(path, 'repository');
    }
    // What the earlier tree lacks only because it was skipped is not new.
    const unknown = [...from.skipped.keys()].filter((path) => path.endsWith('/'));
    const isShown = (path: string, isNew: boolean) =>
      !gaps.has(path) &&
      !gaps.has(`${path}/`) &&
      !to.nested.has(`${path}/`) &&
      !(isNew && unknown.some((folder) => path.startsWith(folder)));
    const own = from.tree === to.tree ? [] : await diffTrees(this.git, from.tree, to.tree, this.prefix, isShown);
    const uncounted = { added: null, removed: null, patch: '' };
    const leftOut = Array.from(gaps, ([path, why]) => ({
      path: this.prefix + textOf(path),
      ...uncounted,
      leftOut: why,
    }));
    return [...leftOut, ...own, ...inner.flat()].sort((one, other) => (one.path < other.path ? -1 : 1));
  }
}
