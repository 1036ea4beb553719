import { isUtf8 } from 'node:buffer';
import { type ChangedFile, FILE_PATCH_BYTES_MAX, type LeftOut } from '#domain/changes/patch';
import { commandLine } from '#domain/launch';
import { OUTPUT_BYTES_MAX, type ShadowGit } from './shadow-git.js';

const SUBMODULE_MODE = '160000';

/** Git's output has a character for each byte, and so has every path here until it is given to this. */
export const textOf = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();
export const fieldsOf = (output: string): string[] => output.split('\0').slice(0, -1);

interface Entry extends Pick<ChangedFile, 'path' | 'from' | 'added' | 'removed'> {
  readonly isNew: boolean;
  readonly isSubmodule: boolean;
  /** Undefined if git's output was cut before its end. */
  readonly patch: string | undefined;
}

/** The files that differ between two trees, each with its patch. `prefix` goes before every path. */
export async function diffTrees(
  git: ShadowGit,
  from: string,
  to: string,
  prefix: string,
  isShown: (path: string, isNew: boolean) => boolean,
): Promise<ChangedFile[]> {
  // The lines that name a renamed file take no prefix.
  const names = prefix ? ['--no-renames', `--src-prefix=a/${prefix}`, `--dst-prefix=b/${prefix}`] : ['-M'];
  const diff = commandLine(['git', 'diff-tree', '-r', '-z', '--raw', '--numstat', '-p', ...names, from, to]);
  const output = await git(diff, { mayBeCut: true });
  const entries = entriesIn(output).filter(({ path, isNew }) => isShown(path, isNew));
  const input = entries.map(({ path }) => `${path}\0`).join('');
  const attributes = fieldsOf(await git('git check-attr -z --stdin filter', { input }));
  return entries.map((entry, at) => {
    const { path, from: earlier, added, removed, patch = '' } = entry;
    const file = { path: prefix + textOf(path), from: earlier && textOf(earlier), added, removed };
    const isFiltered = !['unspecified', 'unset'].includes(attributes[3 * at + 2] ?? '');
    if (isFiltered) return { ...file, added: null, removed: null, patch: '', leftOut: 'filtered' };
    const leftOut = whyLeftOut(entry);
    if (leftOut) return { ...file, patch: '', leftOut };
    const bytes = Buffer.from(patch, 'latin1');
    return isUtf8(bytes) ? { ...file, patch: bytes.toString() } : { ...file, patch, encoding: 'latin1' };
  });
}

function whyLeftOut({ isSubmodule, patch }: Entry): LeftOut | undefined {
  if (isSubmodule) return 'repository';
  if (patch === undefined) return 'patch_full';
  if (patch.includes('\nBinary files ')) return 'binary';
  return patch.length > FILE_PATCH_BYTES_MAX ? 'large_change' : undefined;
}

/** Git prints a record for each file, then their counts, an empty field, and their patches, all in one order. */
function entriesIn(output: string): Entry[] {
  const split = output.indexOf('\0\0');
  if (split < 0 && output !== '') throw new Error('too many files changed');
  const fields = fieldsOf(output.slice(0, split + 1));
  const sections = output.slice(split + 2).split(/(?<=\n)(?=diff --git )/);
  if (output.length >= OUTPUT_BYTES_MAX) sections.pop();
  let [field, section] = [0, 0];
  const next = () => fields[field++] ?? '';
  const records = [];
  while (fields[field]?.startsWith(':')) {
    const [before, after, , , status = ''] = next().slice(1).split(' ');
    const from = status.startsWith('R') ? next() : undefined;
    // A file that became a link, or the like, is removed in one patch and added in another.
    const own = sections.slice(section, (section += status === 'T' ? 2 : 1));
    const patch = section <= sections.length ? own.join('') : undefined;
    records.push({
      from,
      path: next(),
      patch,
      isNew: status === 'A',
      isSubmodule: [before, after].includes(SUBMODULE_MODE),
    });
  }
  return records.map((record) => {
    const [added = null, removed = null] = next()
      .split('\t', 2)
      .map((count) => (count === '-' ? null : Number(count)));
    if (record.from !== undefined) field += 2;
    return { ...record, added, removed };
  });
}
