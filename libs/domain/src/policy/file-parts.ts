import { posix } from 'node:path';
import type { ResolvedPaths } from '../question.js';
import { fileUses, type FileUse } from '../shell/file-uses.js';
import { gitSubcommandAt } from '../shell/git.js';
import { optionsNamed, readArguments } from '../shell/options.js';
import { TooComplex, type Step } from '../shell/steps.js';
import { baseName, programOf, type Word } from '../shell/word.js';
import { WRAPPERS } from '../shell/wrapper-table.js';
import { ANY_TEXT } from './glob-overlap.js';
import { expandBraces } from './named-paths.js';
import { pathKey, type Part } from './parts.js';
import { realPath, writtenPath } from './path-glob.js';

/** How many earlier folders are kept. Past that, the command could be in any. */
const FOLDERS_MAX = 8;
const FILES_MAX = 20_000;

/** A file that a command names. A rule with `paths` can stop it, but none has to allow it. */
export interface FilePart extends Part {
  readonly kind: 'read' | 'write';
  /** `program`: it may not use the word so. `folder`: the command may be elsewhere by then. */
  readonly doubt: 'program' | 'folder' | undefined;
}

/** As written, from the agent's own. Null is one that only the running shell will know. */
type Folder = string | null;

export function filePartsOf(steps: readonly Step[], resolved: ResolvedPaths): FilePart[] {
  const parts: FilePart[] = [];
  // The latest comes first. The others still count, since a `cd` can fail, or end with its subshell.
  let folders: readonly Folder[] = [''];
  const add = (use: FileUse, from: readonly Folder[]) => {
    if (parts.push(...partsFor(use, from, resolved)) > FILES_MAX) throw new TooComplex();
  };

  for (const [at, step] of steps.entries()) {
    if (step.type === 'read') add({ word: step.source, mode: 'read', plain: true }, folders);
    if (step.type === 'write') add({ word: step.target, mode: 'write', plain: true }, folders);
    if (step.type !== 'run') continue;
    const { words, guessed } = step;
    const from = gitFolders(words).reduce((within, target) => within.map((each) => enter(each, target)), folders);
    for (const use of fileUses(words)) add({ ...use, plain: use.plain && !guessed }, from);

    const target = movesTo(words);
    if (target === undefined) continue;
    // A guess that comes first is the folder in which the agent says that the command starts.
    const earlier = at === 0 && guessed ? [] : folders;
    folders = [...new Set([...folders.map((each) => enter(each, target)), ...earlier])];
    if (folders.length > FOLDERS_MAX) folders = [...folders.slice(0, FOLDERS_MAX - 1), null];
  }
  return parts;
}

function movesTo(words: readonly Word[]): Word | undefined {
  const program = programOf(words);
  const args = words.slice(1);
  if (program === 'cd' || program === 'pushd')
    return args.find(({ text }) => !/^-./.test(text)) ?? { text: '~', fromHome: true };
  if (program === 'popd') return { text: '-' };
  const wrapper = WRAPPERS.get(program);
  if (typeof wrapper?.moves !== 'string') return undefined;
  return optionsNamed(readArguments(args, wrapper.options), wrapper.moves).at(-1)?.value;
}

function gitFolders(words: readonly Word[]): Word[] {
  if (programOf(words) !== 'git') return [];
  const options = words.slice(1, gitSubcommandAt(words.slice(1)) + 1);
  return options.filter((_, at) => options[at - 1]?.text === '-C');
}

function enter(folder: Folder, given: Word): Folder {
  const target = withKnownVariable(given);
  if (target.expansion || target.text === '-') return null;
  if (/^[/~]/.test(pathKey(target))) return target.text;
  return folder === null ? null : posix.join(folder, target.text);
}

function withKnownVariable(word: Word): Word {
  const [, name, rest = ''] = /^\$[{(]?(HOME|PWD|pwd)[})]?(\/[^$`*?[{]*)?$/.exec(word.text) ?? [];
  if (!word.expansion || name === undefined) return word;
  return name === 'HOME' ? { text: `~${rest}`, fromHome: true } : { text: `.${rest}` };
}

function partsFor(use: FileUse, folders: readonly Folder[], resolved: ResolvedPaths): FilePart[] {
  const word = withKnownVariable(use.word);
  const { text, expansion } = word;
  if (/^(?:-?|\/dev\/(?:null|std\w+|fd\/.*|tty|zero|u?random))$/s.test(text) || expansion?.lead === '/dev/fd/')
    return [];
  const part = (path: Part['path'], doubt?: FilePart['doubt']): FilePart => ({
    kind: use.mode,
    text: use.word.text,
    path,
    doubt: use.plain ? doubt : 'program',
  });
  /** A file of this name, in a folder that is not known. */
  const anywhere = (name: string) => part({ key: text, located: false, pattern: `/**/${name}` });

  const spellings = expansion?.into === 'names' ? expandBraces(pathKey(word)) : [pathKey(word)];
  if (!spellings || (expansion && expansion.into !== 'names')) {
    const tail = spellings ? (expansion?.tail ?? '') : '';
    return use.plain ? [anywhere(tail.includes('/') ? baseName(tail) : ANY_TEXT + tail)] : [];
  }
  return spellings.flatMap((spelling) =>
    (/^[/~]/.test(spelling) ? [''] : folders).flatMap((folder, at) => {
      if (folder === null) return use.plain ? [anywhere(baseName(spelling))] : [];
      const key = folder === '' ? spelling : `${folder}/${spelling}`;
      const real = realPath(key, resolved);
      const pattern = expansion ? (real ?? writtenPath(key, resolved)) : undefined;
      const found = part({ key, located: true, pattern, descends: use.descends }, at > 0 ? 'folder' : undefined);
      const isLost = real === null && Object.hasOwn(resolved.paths, key);
      return isLost && use.plain ? [found, anywhere(baseName(spelling))] : [found];
    }),
  );
}
