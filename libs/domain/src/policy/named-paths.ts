import type { Question, ResolvedPaths } from '../question.js';
import { asksAboutFiles } from './parts.js';
import { compileSegment } from './path-glob.js';
import { entered, folderChange, pathFrom, type Folder } from '../shell/folders.js';
import { gitFolders, gitSubcommandAt } from '../shell/git.js';
import type { Step } from '../shell/steps.js';
import { nameSet, pathKey, programOf, type Word } from '../shell/word.js';
import { WRAPPERS } from '../shell/wrapper-table.js';

/** The runner resolves each path on disk, so their number is capped. Past the cap, the list is marked incomplete. */
export const NAMED_PATHS_MAX = 512;

const PATTERN_FIRST = nameSet('grep egrep fgrep rg sed awk jq');
/** Options that may give the pattern or make it needless, in any cluster or abbreviation. */
const REPLACES_PATTERN = /^-[^-]*[ef]|^--(?:f|reg|so|e(?!xc|xt))/;
const OPEN_NO_FILES = nameSet('echo printf true false : sleep seq basename dirname export read kill wait exit');
/** Options that take the names of further files from a file. */
const READS_NAMES = new Map(
  Object.entries({ sort: /^--fil/, wc: /^--f/, du: /^--f/, find: /^-files0-from$/, file: /^--f|^-[a-zA-Z]*f/ }),
);
/** Options whose value separates fields. */
const DELIMITER = new Map(
  Object.entries({
    cut: /^(?:-[snz]*d|--(?:output-)?delimiter=?)$/,
    sort: /^(?:-[bdfghnrsuVz]*t|--field-separator=?)$/,
  }),
);

/** Everything in a question that may be a path. Most words are none, and resolve harmlessly inside the workspace. */
export interface NamedPaths {
  readonly keys: readonly string[];
  /** Those among the keys that the shell will expand as globs. */
  readonly globs: readonly string[];
  /** The question also names paths that only the running shell will know. */
  readonly incomplete: boolean;
}

export interface ParsedQuestion {
  readonly question: Question;
  readonly steps: readonly Step[];
  readonly resolved: ResolvedPaths;
  readonly paths: () => NamedPaths;
}

/** A question, and where it is asked. */
export interface SituatedQuestion extends ParsedQuestion {
  readonly workspace: string;
  readonly sandboxed: boolean;
  /** Remembers what was made of the whole question, so that a long chain does not repeat the work. */
  readonly once: <T>(work: () => T, key: object) => T;
}

export function namedPaths(question: Question, steps: readonly Step[]): NamedPaths {
  const keys = new Set<string>();
  const globs = new Set<string>();
  let incomplete = false;

  const add = (key: string) => {
    if (key === '' || key === '/dev/null' || key.length > 4096 || /\0|[^/]{256}/.test(key)) return;
    if (keys.size < NAMED_PATHS_MAX) keys.add(key);
    else incomplete = true;
  };
  const addWord = (word: Word, opened: boolean, folders: readonly Folder[]) => {
    const { expansion } = word;
    if (expansion?.into === 'number' && expansion.lead === '/dev/fd/') return;
    if (expansion?.into === 'text' || expansion?.into === 'words') incomplete ||= opened;
    const spellings = expansion?.into === 'names' ? expandBraces(pathKey(word)) : [pathKey(word)];
    if (!spellings) incomplete = true;
    for (const key of (spellings ?? []).flatMap(withValues)) {
      if (key === '') continue;
      for (const { path } of folders) add(pathFrom(path, key) ?? key);
      if (expansion?.into === 'names' && globs.size < NAMED_PATHS_MAX && key.length <= 4096) globs.add(key);
      if (expansion?.into === 'names' && mayClimb(key)) incomplete = true;
    }
  };

  for (const step of steps) {
    if (step.type === 'write') addWord(step.target, true, step.folders);
    if (step.type === 'read') addWord(step.source, true, step.folders);
    if (step.type !== 'run') continue;
    const change = folderChange(step.words);
    // A `cd` touches nothing. If an earlier one may have failed, that counts against the commands that follow.
    const expected = step.folders.filter(({ unlikely, path }) => !unlikely || path === null);
    const folders = change && expected.length > 0 ? expected : step.folders;
    for (const { path } of change ? entered(folders, change.target) : folders) add(path ?? '');
    if (change?.target.text === '-') incomplete = true;

    const program = programOf(step.words);
    const args = withoutPatterns(program, withoutDelimiters(program, step.words.slice(1)));
    if (args.some(({ text }) => READS_NAMES.get(program)?.test(text))) incomplete = true;
    // The command inside a wrapper is a step of its own.
    for (const word of args) addWord(word, !OPEN_NO_FILES.has(program) && !WRAPPERS.has(program), folders);
    const inRepository = gitFolders(step.words, folders);
    if (inRepository === folders) continue;
    for (const { path } of inRepository) add(path ?? '');
    for (const word of args.slice(gitSubcommandAt(args))) addWord(word, true, inRepository);
  }
  if (asksAboutFiles(question)) question.subject?.split('\n').forEach(add);
  else if (question.kind !== 'command' && question.kind !== 'network')
    textOf(question)
      .split(/[\s"'`<>|;&(),]+/)
      .flatMap(withValues)
      .flatMap(withoutPunctuation)
      .forEach(add);
  return { keys: [...keys], globs: [...globs], incomplete };
}

/** Before bash 5.2, and in other shells, a glob that starts with a dot can match `..`. */
function mayClimb(glob: string): boolean {
  return glob.split('/').some((segment) => {
    if (/[?*+@!]\(/.test(segment)) return segment.includes('.');
    if (!segment.startsWith('.') || !/[*?[]/.test(segment)) return false;
    return /\[[!^]?\]|\[.*[[\\]/.test(segment) || compileSegment(segment)('..');
  });
}

/** In `cut -d/` the slash is no path. If it were one after all, these programs could not read a directory. */
function withoutDelimiters(program: string, args: readonly Word[]): readonly Word[] {
  if (program === 'tr') return args.filter(({ expansion }) => expansion);
  const option = DELIMITER.get(program);
  if (!option) return args;
  return args.filter(({ text, expansion }, at) => {
    const before = text === '/' ? (args[at - 1]?.text ?? '') : text.slice(0, -1);
    return expansion !== undefined || !text.endsWith('/') || !option.test(before);
  });
}

/** In `grep /api/ src` only the last word is a file. Where an option may give the pattern instead, all words stay. */
function withoutPatterns(program: string, args: readonly Word[]): readonly Word[] {
  if (program === 'find') return args.filter((word, at) => word.expansion ?? args[at - 1]?.text !== '-path');
  if (!PATTERN_FIRST.has(program) || args.some(({ text }) => REPLACES_PATTERN.test(text))) return args;
  const first = args.findIndex(({ text }) => !/^-\w|^--[\w-]+=/.test(text));
  return args.filter((word, at) => at !== first || word.expansion !== undefined || word.text.startsWith('-'));
}

/** All the text of a question, a tool's arguments included. */
export function textOf({ summary, subject, toolCall }: Question): string {
  const values = (value: unknown): string[] =>
    typeof value === 'string'
      ? [value]
      : typeof value === 'object' && value
        ? Object.values(value).flatMap(values)
        : [];
  return [summary, subject ?? '', ...values(toolCall?.arguments)].join('\n');
}

/** The words of a command's text, which include those of its loops, assignments and here-documents. */
export const looseWordsOf = ({ subject }: Question): string[] => subject?.split(/[\s"'`<>|;&(),=]+/) ?? [];

/** A path may be attached to an option (`--file=x`, `-f/x`), follow `@` or a revision, or be a `file:` URL. */
function withValues(word: string): string[] {
  const value = /^(?:[^=/]*=@?|@|file:\/\/|-[A-Za-z]+(?=[/~.])|[\w~^]*:(?!\/\/))(.+)$/s.exec(word)?.[1];
  const attached = /^-[A-Za-z](.+)/s.exec(word)?.[1];
  return [word.startsWith('-') && !word.includes('/') ? undefined : word, value, attached].filter(
    (each) => each !== undefined,
  );
}

const withoutPunctuation = (word: string): string[] => [word, word.replace(/(?<=\w)[?:.!]$/, '')];

/** Undefined if there are too many spellings to look at. Ranges stay as they are. */
export function expandBraces(word: string): string[] | undefined {
  const spellings: string[] = [];
  const pending = [word];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const found = /\{([^{},]*,[^{}]*)\}/.exec(next);
    if (!found) spellings.push(next);
    const [before, after] = found ? [next.slice(0, found.index), next.slice(found.index + found[0].length)] : ['', ''];
    pending.push(...(found?.[1]?.split(',').map((choice) => before + choice + after) ?? []));
    if (word.length > 1024 || spellings.length + pending.length > 64) return undefined;
  }
  return spellings.some((spelling) => /\{.*,/s.test(spelling)) ? undefined : spellings;
}
