import { posix } from 'node:path';
import { pathKey, type Word } from './word.js';

/** Past this many, a command could be in any folder. */
const FOLDERS_MAX = 12;
/** A longer one is taken for unknown, so that a chain of `cd` cannot make every later path slow to judge. */
const PATH_MAX = 512;

/** A folder in which a command may run. */
export interface Folder {
  /** As written, from the agent's own, which is ''. Null is one that only the running shell will know. */
  readonly path: string | null;
  /** The command is there only if a `cd` failed, or went where nobody would expect. */
  readonly unlikely: boolean;
}

/** Where the shell may be after a command, by whether that succeeded. */
export interface Outcome {
  readonly ok: readonly Folder[];
  readonly failed: readonly Folder[];
}

export const START: Folder = { path: '', unlikely: false };
export const ANYWHERE: Folder = { path: null, unlikely: true };

export const eitherWay = (folders: readonly Folder[]): Outcome => ({ ok: folders, failed: folders });

export const asUnlikely = (folders: readonly Folder[]): Folder[] =>
  folders.map(({ path }) => ({ path, unlikely: true }));

export function union(first: readonly Folder[], second: readonly Folder[]): readonly Folder[] {
  if (first === second) return first;
  const byPath = new Map<Folder['path'], Folder>();
  for (const folder of [...first, ...second].sort((a, b) => Number(a.unlikely) - Number(b.unlikely))) {
    if (!byPath.has(folder.path)) byPath.set(folder.path, folder);
  }
  const all = [...byPath.values()];
  return all.length > FOLDERS_MAX ? union(all.slice(0, FOLDERS_MAX - 2), [START, ANYWHERE]) : all;
}

/** Where a `cd` leads from each of the folders. */
export function entered(folders: readonly Folder[], given: Word): readonly Folder[] {
  const target = withKnownVariable(given);
  const reached = folders.flatMap(({ path, unlikely }): Folder[] => {
    const written = target.expansion || target.text === '-' ? null : pathFrom(path, pathKey(target));
    if (written === null || written.length > PATH_MAX) return [{ path: null, unlikely }];
    // Bash takes `link/..` for the folder that holds the link, and follows the link if that leads nowhere.
    const logical = tidy(written);
    const mayFollowLink = written.split('/').includes('..') && !/^(?:\.\.(?:\/|$))*$/.test(logical);
    return [{ path: logical, unlikely }, ...(mayFollowLink ? [{ path: written, unlikely: true }] : [])];
  });
  return union(reached, []);
}

function tidy(path: string): string {
  if (path.startsWith('/')) return posix.resolve(path);
  const isHome = path.startsWith('~');
  const normal = posix.join('.', path.slice(isHome ? 1 : 0), '.').replace(/^\.$/, '');
  if (isHome) return normal === '' ? '~' : `~/${normal}`;
  return pathKey({ text: normal });
}

/** A path as it would be written from the agent's own folder. Null if that is not known. */
export function pathFrom(folder: Folder['path'], key: string): string | null {
  if (/^[/~]/.test(key) || folder === '') return key;
  return folder === null ? null : `${folder}/${key}`;
}

export function withKnownVariable(word: Word): Word {
  const [, name, rest = ''] = /^\$[{(]?(HOME|PWD|pwd)[})]?(\/[^$`*?[{]*)?$/.exec(word.text) ?? [];
  if (!word.expansion || name === undefined) return word;
  return name === 'HOME' ? { text: `~${rest}`, fromHome: true } : { text: `.${rest}` };
}

/** Where `cd` or `pushd` goes. It is `plain` if it has no option or further operand, which would change that. */
export function folderChange(words: readonly Word[]): { target: Word; plain: boolean } | undefined {
  const [name, ...args] = words;
  if (name?.text !== 'cd' && name?.text !== 'pushd') return undefined;
  const target = args.find(({ text }) => !/^-./.test(text)) ?? { text: '~', fromHome: true };
  const isSimple =
    args.length === 0 ? name.text === 'cd' : args.length === 1 && /^(?:-$|[^-+])/.test(args[0]?.text ?? '');
  return { target, plain: isSimple };
}
