import { hash } from 'node:crypto';
import { constants } from 'node:fs';
import { join, relative } from 'node:path';
import type { ChangedFile } from '#domain/changes/patch';
import { commandLine } from '#domain/launch';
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

export interface State extends TreeState {
  readonly skipped: readonly (readonly [path: string, Skipped])[];
  readonly nested: readonly (readonly [path: string, State])[];
}

const WRITE_TREE = 'git write-tree --missing-ok';

/**
 * Prints the untracked files, the changed ones with their status, and perhaps the index's tree, with an empty field
 * between the three. `git add` and `git status` would run git in each submodule, under that one's own settings.
 */
function scanScript(pathspec: string, wantsTree: boolean): string {
  return `git diff-files --name-status -z --ignore-submodules=dirty -- ${pathspec} >"$GIT_DIR/changed" & changed=$!
    { ${wantsTree ? WRITE_TREE : ':'} || :; } >"$GIT_DIR/tree" 2>/dev/null &
    git ls-files --others --exclude-standard -z -- ${pathspec}
    wait $changed; wait
    printf '\\0'; cat "$GIT_DIR/changed"; printf '\\0'; cat "$GIT_DIR/tree"`;
}

/** Snapshots one working tree into a git folder of Belay's own. Call `snapshot` once at a time. */
export class ShadowRepository {
  /** Of the index as it stands. Empty if that is not known. */
  private tree = '';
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
    const git = await shadowGit(repository, join(folder, hash('sha1', prefix)), options.confine);
    return new ShadowRepository(top, folder, git, options, prefix, room);
  }

  async snapshot(): Promise<State> {
    const { top, git, options } = this;
    const own = isInside(top, options.dataFolder) ? [`:(exclude,literal)${relative(top, options.dataFolder)}`] : [];
    const [scan, submodules] = await Promise.all([git(scanScript(commandLine(own), !this.tree)), this.submodules()]);
    const parts = scan.split(/(?<![^\0])\0/);
    const [others = [], statuses = []] = parts.map(fieldsOf);
    this.tree ||= parts[2]?.trim() ?? '';
    const tracked = (isRemoved: boolean) =>
      statuses.filter((_, at) => at % 2 === 1 && (statuses[at - 1] === 'D') === isRemoved);
    const { paths, skipped } = await selectFiles(
      top,
      tracked(false),
      others.filter((path) => !path.endsWith('/')),
    );
    // Git refuses to look at a file whose folder has become a link, so it is not asked to.
    await this.updateIndex('--force-remove', tracked(true), paths.length === 0);
    await this.updateIndex('--add --remove --replace', paths, true);
    const tree = (this.tree ||= (await git(WRITE_TREE)).trim());

    const nested = new Map<string, State>();
    for (const path of new Set([...submodules, ...others.filter((each) => each.endsWith('/'))])) {
      const state = await this.snapshotNested(path).catch(() => undefined);
      if (state) nested.set(path, state);
      else skipped.set(path, { why: 'repository', version: '' });
    }
    const content = { tree, skipped: [...skipped], nested: [...nested] };
    return { ...content, key: hash('sha1', JSON.stringify(content)) };
  }

  private async updateIndex(flags: string, paths: readonly string[], isLast: boolean): Promise<void> {
    if (paths.length === 0) return;
    this.tree = '';
    const script = `git update-index ${flags} -z --stdin\n${isLast ? WRITE_TREE : ''}`;
    this.tree = (await this.git(script, { input: `${paths.join('\0')}\0` })).trim();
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

  changes(from: State, to: State): Promise<ChangedFile[]> {
    if (from.key === to.key) return Promise.resolve([]);
    const key = from.key + to.key;
    if (this.lastChanges?.key === key) return this.lastChanges.files;
    const files = this.compare(from, to);
    this.lastChanges = { key, files };
    files.catch(() => (this.lastChanges = undefined));
    return files;
  }

  private async compare(earlier: State, later: State): Promise<ChangedFile[]> {
    const [from, to] = [withMaps(earlier), withMaps(later)];
    const gaps = new Map<string, Skipped['why']>();
    for (const [path, { why }] of [...from.skipped, ...to.skipped])
      if (from.skipped.get(path)?.version !== to.skipped.get(path)?.version) gaps.set(path, why);
    const inner: ChangedFile[][] = [];
    for (const path of new Set([...from.nested.keys(), ...to.nested.keys()])) {
      const [before, after] = [from.nested.get(path), to.nested.get(path)];
      const files =
        before &&
        after &&
        (await this.nested
          .get(path)
          ?.changes(before, after)
          .catch(() => undefined));
      if (files) inner.push(files);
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

const withMaps = ({ tree, skipped, nested }: State) => ({ tree, skipped: new Map(skipped), nested: new Map(nested) });
