import type { ResolvedPaths } from '../question.js';
import { fileUses, type FileUse } from '../shell/file-uses.js';
import { pathFrom, START, withKnownVariable, type Folder } from '../shell/folders.js';
import { gitFolders } from '../shell/git.js';
import { TooComplex, type Step } from '../shell/steps.js';
import { baseName, pathKey } from '../shell/word.js';
import { ANY_TEXT } from './glob-overlap.js';
import { expandBraces } from './named-paths.js';
import type { Part } from './parts.js';
import { realPath, writtenPath } from './path-glob.js';

const FILES_MAX = 20_000;

/** A file that a command names. A rule with `paths` can stop it, but none has to allow it. */
export interface FilePart extends Part {
  readonly kind: 'read' | 'write';
  /** `program`: it may not use the word so. `folder`: the command may be elsewhere by then. */
  readonly doubt: 'program' | 'folder' | undefined;
}

export function filePartsOf(steps: readonly Step[], resolved: ResolvedPaths): FilePart[] {
  const parts: FilePart[] = [];
  const add = (use: FileUse, from: readonly Folder[]) => {
    if (parts.push(...partsFor(use, from, resolved)) > FILES_MAX) throw new TooComplex();
  };

  for (const step of steps) {
    if (step.type === 'read') add({ word: step.source, mode: 'read', plain: true }, step.folders);
    if (step.type === 'write') add({ word: step.target, mode: 'write', plain: true }, step.folders);
    if (step.type !== 'run') continue;
    const from = gitFolders(step.words, step.folders);
    for (const use of fileUses(step.words)) add({ ...use, plain: use.plain && !step.guessed }, from);
  }
  return parts;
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
    (/^[/~]/.test(spelling) ? [START] : folders).flatMap(({ path, unlikely }) => {
      const key = pathFrom(path, spelling);
      if (key === null) return use.plain ? [anywhere(baseName(spelling))] : [];
      const real = realPath(key, resolved);
      const pattern = expansion ? (real ?? writtenPath(key, resolved)) : undefined;
      const found = part({ key, located: true, pattern, descends: use.descends }, unlikely ? 'folder' : undefined);
      const isLost = real === null && Object.hasOwn(resolved.paths, key);
      return isLost && use.plain ? [found, anywhere(baseName(spelling))] : [found];
    }),
  );
}
