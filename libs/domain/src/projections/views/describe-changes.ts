import {
  type ChangedFile,
  FILE_BYTES_MAX,
  FILE_PATCH_BYTES_MAX,
  type LeftOut,
  PATCH_BYTES_MAX,
} from '../../changes/patch.js';
import { displayLine, displayText } from '../../redaction/display.js';
import type { ChangedLine } from '../../redaction/show-changes.js';

const PATH_CHARS = 1000;
const PATCH_MARKS: Readonly<Record<string, ChangedLine['mark']>> = { '+': 'added', '-': 'removed', ' ': 'kept' };

const LEFT_OUT: Readonly<Record<LeftOut, string>> = {
  binary: 'it is binary',
  secret: 'such a file holds secrets',
  filtered: 'git keeps it through a filter, which Belay does not run',
  large_file: `it is over ${FILE_BYTES_MAX / 2 ** 20} MiB`,
  large_change: `its patch is over ${FILE_PATCH_BYTES_MAX / 1024} KiB`,
  patch_full: `the whole patch would be over ${PATCH_BYTES_MAX / 2 ** 20} MiB`,
  large_folder: 'it holds too much that git neither tracks nor ignores',
  repository: 'it is a repository of its own',
  unreadable: 'it could not be read',
};

export function pathInWords({ path, from }: ChangedFile): string {
  return displayLine(from === undefined ? path : `${from} => ${path}`, PATH_CHARS);
}

/** Empty for a file whose patch is whole. */
export function omissionInWords({ leftOut, redacted }: ChangedFile): string {
  return leftOut ? `left out, since ${LEFT_OUT[leftOut]}` : redacted ? 'redacted' : '';
}

export function countsInWords({ added, removed }: ChangedFile): string {
  return added === null || removed === null ? '' : `+${added} -${removed}`;
}

export function totalsInWords(files: readonly ChangedFile[]): string {
  const sum = (count: 'added' | 'removed') => files.reduce((total, file) => total + (file[count] ?? 0), 0);
  return `${files.length} file${files.length === 1 ? '' : 's'} changed, +${sum('added')} -${sum('removed')}`;
}

/** A file's hunks for a page, without the header that only repeats its path. */
export function linesToShow({ patch }: ChangedFile): ChangedLine[] {
  // Not `^` or `.`, which take a carriage return inside a line for its end.
  const header = /(?<![^\n])(?:diff --git [^\n]*\n|index [^\n]*\n(?:--- [^\n]*\n\+\+\+ [^\n]*\n)?)/g;
  const lines = patch.replaceAll(header, '').split(/\r?\n/);
  return lines.slice(0, -1).map((line) => ({
    mark: PATCH_MARKS[line.charAt(0)] ?? 'note',
    text: displayText(line, Infinity),
  }));
}
