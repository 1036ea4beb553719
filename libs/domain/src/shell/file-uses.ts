import { FILE_PROGRAMS, GIT_FILES, type FileProgram } from './file-table.js';
import { gitSubcommandAt } from './git.js';
import { optionsNamed, readArguments } from './options.js';
import { packageProgramAt } from './package-runners.js';
import { isShell, scriptFileAt } from './shells.js';
import { baseName, nameSet, programOf, type Word } from './word.js';
import { WRAPPERS } from './wrapper-table.js';

/** A word of a command that names a file. */
export interface FileUse {
  readonly word: Word;
  readonly mode: 'read' | 'write';
  /** False if the word may be no file, or the program may do something else with it. */
  readonly plain: boolean;
  /** If it is a folder, all that is in it may be reached. */
  readonly descends?: boolean | undefined;
}

const INTERPRETERS = nameSet('python node perl ruby php lua deno bun');
/** A bare word after one of these is a subcommand, a target or a branch, as in `npm run build`. */
const TAKE_NAMES = nameSet(`npm pnpm yarn bun deno cargo go make just git gh docker kubectl pip uv poetry mvn gradle
  gradlew dotnet bundle rake composer terraform`);
const ARCHIVERS = nameSet('tar zip 7z');

/** The files that one simple command names. What a wrapper runs is a command of its own, and is not included. */
export function fileUses(words: readonly Word[]): FileUse[] {
  const program = programOf(words);
  const args = words.slice(1);
  if (program === 'git') return gitUses(args);
  if (program === 'dd') return [...valuesIn(args, /^if=/, 'read'), ...valuesIn(args, /^of=/, 'write')];
  if (program === 'xargs')
    return valuesOf(readArguments(args, WRAPPERS.get(program)?.options ?? ''), 'a arg-file', 'read');
  if (isShell(program)) {
    const word = args[scriptFileAt(program, args) ?? -1];
    return word ? [{ word, mode: 'read', plain: true }] : [];
  }
  if (WRAPPERS.has(program) || packageProgramAt(program, args) !== undefined) return [];
  const known = FILE_PROGRAMS.get(program);
  if (!known) return possibleUses(program, args);
  // The arguments after a sourced file are its own.
  const uses = knownUses(known, program === 'source' || program === '.' ? args.slice(0, 1) : args);
  return program === 'curl' ? [...uses, ...uploads(args)] : uses;
}

function knownUses(program: FileProgram, args: readonly Word[]): FileUse[] {
  const { descends, firstUnless } = program;
  const given = readArguments(args, program.options ?? '', true);
  const has = (list: string | undefined) => optionsNamed(given, list).length > 0;
  const files = given.operands.slice(firstUnless === undefined || has(firstUnless) ? 0 : 1);
  const uses = (mode: FileUse['mode'], words: readonly Word[]) =>
    words.map((word): FileUse => ({ word, mode, plain: true, descends }));
  const named = [...valuesOf(given, program.reads, 'read'), ...valuesOf(given, program.writes, 'write')];

  if (program.operands === 'none') return named;
  if (program.operands === 'writes') return [...named, ...uses('write', files)];
  if (program.operands === 'reads')
    return [...named, ...uses('read', files), ...uses('write', has(program.inPlace) ? files : [])];

  const [option] = valuesOf(given, program.writes, 'write');
  const target = option?.word ?? (files.length > 1 ? files.at(-1) : undefined);
  const sources = files.filter((word) => word !== target);
  const moved = program.operands === 'changes' ? uses('write', sources) : [];
  return [...uses('read', sources), ...moved, ...(target ? placed(sources, target) : [])];
}

/** Only the disk knows whether the target is a file, or a folder that takes the sources under their own names. */
function placed(sources: readonly Word[], target: Word): FileUse[] {
  const isFolder = sources.length > 1 || /(?:^|\/)\.{0,2}$/.test(target.text);
  const inside = sources.map((source): FileUse => {
    const expansion = target.expansion ?? source.expansion;
    const word = { ...target, text: `${target.text}/${baseName(source.text)}`, ...(expansion && { expansion }) };
    return { word, mode: 'write', plain: isFolder };
  });
  return [{ word: target, mode: 'write', plain: true }, ...inside];
}

function valuesOf(given: ReturnType<typeof readArguments>, options: string | undefined, mode: FileUse['mode']) {
  return optionsNamed(given, options).flatMap(({ value }): FileUse[] =>
    value ? [{ word: withHiddenExpansion(value), mode, plain: true }] : [],
  );
}

/** The value in `--file=$name` comes without what was known of its word. */
const withHiddenExpansion = (word: Word): Word =>
  word.expansion || !/[$`]/.test(word.text) ? word : { ...word, expansion: { into: 'text', lead: '', tail: '' } };

/** What follows the prefix, in each word that has it. */
function valuesIn(args: readonly Word[], prefix: RegExp, mode: FileUse['mode']): FileUse[] {
  return args
    .filter(({ text }) => prefix.test(text))
    .map((word) => ({ word: { ...word, text: word.text.replace(prefix, '') }, mode, plain: true }));
}

function uploads(args: readonly Word[]): FileUse[] {
  const withoutType = args.map((word) => ({ ...word, text: word.text.replace(/;(?:type|filename)=.*/s, '') }));
  return valuesIn(withoutType, /^(?:-[A-Za-z]+|--[\w-]+=)?(?:[\w.-]+=)?[@<]|^file:\/\//, 'read');
}

function gitUses(args: readonly Word[]): FileUse[] {
  const at = gitSubcommandAt(args);
  const known = GIT_FILES.get(args[at]?.text ?? '');
  const rest = args.slice(at + 1);
  if (!known) return possibleUses('git', rest);
  const dashes = rest.findIndex(({ text }) => text === '--');
  return knownUses(known, rest).flatMap((use): FileUse[] => {
    const { word } = use;
    const isPath = known.operands !== 'reads' || (dashes >= 0 && rest.indexOf(word) > dashes);
    if (isPath) return [use];
    // Any other operand may be a revision, which an expansion most likely is.
    if (word.expansion && word.expansion.into !== 'names') return [];
    const inRevision = /^[^:]*:(?:\d:)?(.+)/s.exec(word.text)?.[1];
    if (inRevision !== undefined) return [{ ...use, word: { text: inRevision } }];
    return [{ ...use, plain: /^\.[^.]|\.[a-z]+$/.test(word.text) && !word.text.includes('..') }];
  });
}

/** The words of an unknown program that could be files: operands, options' values, and strings in inline code. */
function possibleUses(program: string, args: readonly Word[]): FileUse[] {
  const interprets = INTERPRETERS.has(program);
  const descends = ARCHIVERS.has(program);
  return args.flatMap((given, at): FileUse[] => {
    const quoted = interprets ? [...given.text.matchAll(/["'`]([^"'`\s]+)(?=["'`])/g)] : [];
    const value = given.text.replace(/^(?:[\w-]+=)?@?/, '');
    const words = [{ ...given, text: value }, ...quoted.map(([, text = '']) => ({ text }))].filter(
      ({ text }) => /^[^-]/.test(text) && !/\s|:\/\//.test(text) && (!TAKE_NAMES.has(program) || /[./]/.test(text)),
    );
    const isScript = interprets && at === 0;
    return words.flatMap((word) =>
      (isScript ? (['read'] as const) : (['read', 'write'] as const)).map((mode) => ({
        word,
        mode,
        plain: false,
        descends,
      })),
    );
  });
}
