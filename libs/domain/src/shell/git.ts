import { pathFrom, withKnownVariable, type Folder } from './folders.js';
import { nameSet, pathKey, programOf, type Word } from './word.js';

const GLOBAL_OPTIONS_WITH_VALUE = nameSet(
  '-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source --shallow-file',
);

/** Where git's subcommand stands among its arguments, which is past their end if there is none. */
export function gitSubcommandAt(args: readonly Word[]): number {
  let at = 0;
  for (let word = args[at]; word?.text.startsWith('-'); word = args[at]) {
    at += GLOBAL_OPTIONS_WITH_VALUE.has(word.text) ? 2 : 1;
  }
  return at;
}

/** Where a command's paths start, which for git is where its `-C` options lead. */
export function gitFolders(words: readonly Word[], folders: readonly Folder[]): readonly Folder[] {
  if (programOf(words) !== 'git') return folders;
  const options = words.slice(1, gitSubcommandAt(words.slice(1)) + 1);
  const targets = options.filter((_, at) => options[at - 1]?.text === '-C').map(withKnownVariable);
  return targets.reduce(
    (from, target) =>
      from.map((each) => ({ ...each, path: target.expansion ? null : pathFrom(each.path, pathKey(target)) })),
    folders,
  );
}

/** Whether `git config` with these arguments only reads. A setting that it writes can name a program. */
export function gitConfigReads(args: readonly Word[]): boolean {
  const texts = args.map(({ text }) => text);
  const options = texts.filter((text) => text.startsWith('-'));
  const operands = texts.filter((text) => !text.startsWith('-'));
  const reading = /^(?:-l|--list|--get|--get-all|--get-regexp)$/;
  const neutral = /^(?:-z|--(?:global|local|system|worktree|null|name-only|show-origin|show-scope|bool|int|all))$/;
  if (!options.every((option) => reading.test(option) || neutral.test(option))) return false;
  const [first = ''] = operands;
  // git reads options only before the first operand, so a `--get` after it would be the value to set.
  const leading = first ? texts.slice(0, texts.indexOf(first)) : texts;
  if (leading.some((text) => reading.test(text)) || first === 'get' || first === 'list') return true;
  return first.includes('.') && texts.at(-1) === first && operands.length === 1;
}
