import { awkMayAct, sedOnlyPrints } from './embedded-scripts.js';
import { gitConfigReads, gitSubcommandAt } from './git.js';
import { inlineCodeAt } from './interpreters.js';
import { packageProgramAt } from './package-runners.js';
import { readArguments, splitAtEquals } from './options.js';
import { GIT_ANY, GIT_GLOBAL, GIT_SUBCOMMANDS, RISKY_OPTIONS, type RiskyOptions } from './risky-table.js';
import { programOf, type Word } from './word.js';

/** Whether a word may expand into an option with which the program, or one that it launches, runs code or writes a file. */
export function mayExpandIntoRisk(words: readonly Word[]): boolean {
  if (!words.some((word) => word.expansion)) return false;
  const [program, args] = [programOf(words), words.slice(1)];
  const at = packageProgramAt(program, args);
  const programs = at === undefined ? [program] : [program, programOf(args.slice(at))];
  return programs.some((name) => name === 'git' || RISKY_OPTIONS.has(name));
}

/** The positions of the words that make this command run other code or write a file. One past the last is a missing script. */
export function riskyWords(words: readonly Word[]): readonly number[] {
  const [program, args] = [programOf(words), words.slice(1)];
  const at = packageProgramAt(program, args);
  const launched = at === undefined ? [] : shift(riskyArguments(programOf(args.slice(at)), args.slice(at + 1)), at + 1);
  return shift([...riskyArguments(program, args), ...launched], 1);
}

const shift = (positions: readonly number[], by: number): number[] => positions.map((at) => at + by);

function positions(args: readonly Word[], isRisky: (word: Word, at: number) => boolean): number[] {
  return args.flatMap((word, at) => (isRisky(word, at) ? [at] : []));
}

function riskyArguments(program: string, args: readonly Word[]): number[] {
  if (program === 'git') return riskyForGit(args);
  const table = RISKY_OPTIONS.get(program);
  if (!table) return [];
  if (program.endsWith('tar') && args[0] && !args[0].text.startsWith('-')) {
    // In the old style the first word is a cluster with no dash, whose values all follow it.
    const bundled = Array.from(args[0].text).some((letter) => table.short?.includes(letter));
    return [...(bundled ? [0] : []), ...scan(args, table)];
  }
  const codeAt = inlineCodeAt(program, args);
  const found = [...scan(args, table), ...(codeAt === undefined ? [] : [codeAt])];
  if (program === 'sed' && !sedOnlyPrints(args)) return positions(args, () => true);
  if (program.endsWith('awk')) {
    const isSeparator = (at: number) => args[at]?.text.startsWith('-F') || (args[0]?.text === '-F' && at === 1);
    return [...found, ...positions(args, ({ text }, at) => !isSeparator(at) && awkMayAct(text))];
  }
  if (program === 'uniq') return outputOperand(args, 'c d D i u z f= s= w= count repeated unique ignore-case');
  if (program === 'xxd') return outputOperand(args, 'a b C e E i p r u c= g= l= n= o= s=');
  if (program === 'python') {
    const at = args.findIndex(({ text }, index) => text === 'pytest' && args[index - 1]?.text === '-m');
    if (at >= 0) return [...found, ...shift(riskyArguments('pytest', args.slice(at + 1)), at + 1)];
  }
  return found;
}

/** For a program that writes to its second operand: every position, if there may be one. */
function outputOperand(args: readonly Word[], syntax: string): number[] {
  const { operands, certain } = readArguments(args, syntax, true);
  const mayHaveTwo = !certain && args.filter(({ text }) => !text.startsWith('-') || text === '-').length > 1;
  return operands.length > 1 || mayHaveTwo ? positions(args, () => true) : [];
}

function riskyForGit(args: readonly Word[]): number[] {
  const at = gitSubcommandAt(args);
  const subcommand = args[at]?.text ?? '';
  const rest = args.slice(at + 1);
  const table = GIT_SUBCOMMANDS.get(subcommand);
  const found = [...scan(args.slice(0, at), GIT_GLOBAL), ...shift(scan(rest, GIT_ANY), at + 1)];
  if (table === true || (subcommand === 'config' && !gitConfigReads(rest))) return [...found, at];
  return table ? [...found, ...shift(scan(rest, table), at + 1)] : found;
}

/** A word that follows an option may be its value. It is still read as an option, which errs on the side of asking. */
function scan(args: readonly Word[], table: RiskyOptions): number[] {
  const found: number[] = [];
  let optionsEnded = false;
  let verbSeen = false;
  for (const [at, { text }] of args.entries()) {
    const mayBeValue = args[at - 1]?.text.startsWith('-') === true;
    const isRiskyVerb = !verbSeen && table.verbs?.test(text) === true;
    verbSeen ||= !mayBeValue && !text.startsWith('-');
    if (isRiskyVerb || table.operands?.test(text)) found.push(at);
    else if (optionsEnded) continue;
    else if (text === '--') optionsEnded = !mayBeValue && !table.oneDash;
    else if (!text.startsWith('-'))
      optionsEnded = table.untilOperand === true && (!mayBeValue || args[at - 1]?.text === '-m');
    else if (isRiskyOption(text, table)) found.push(at);
  }
  return found;
}

function isRiskyOption(text: string, table: RiskyOptions): boolean {
  if (table.oneDash || text.startsWith('--')) {
    const given = fold(splitAtEquals(text.replace(/^--?/, ''))[0]);
    if (given === '' || listed(table.except).includes(given)) return false;
    return listed(table.long).some((name) => {
      if (name.endsWith('*') && given.startsWith(name.slice(0, -1))) return true;
      return table.oneDash ? name === given : name.startsWith(given);
    });
  }
  for (const letter of text.slice(1)) {
    if (table.short?.includes(letter)) return true;
    if (table.valued?.includes(letter)) return false;
  }
  return false;
}

/** Many parsers take `--scriptShell` and `--script_shell` for `--script-shell`. */
const fold = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');

const lists = new Map<string, readonly string[]>();
function listed(list = ''): readonly string[] {
  const folded = lists.get(list) ?? list.split(/\s+/).filter(Boolean).map(fold);
  lists.set(list, folded);
  return folded;
}
