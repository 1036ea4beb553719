import type { CommandLine } from './command-line.js';

/** How an agent's command line continues a conversation. Each pattern is for a whole flag, without its value. */
export interface Resumption {
  readonly naming: (conversationId: string) => string[];
  /** Flags that choose a conversation or a copy of one. */
  readonly choosing: RegExp;
  /** Flags that bring a first message. */
  readonly prompting?: RegExp;
  /** Flags that take no value, and those that take many. Any other takes one, if a word follows that is no flag. */
  readonly switches: RegExp;
  readonly lists: RegExp;
  /** The subcommand of its headless mode. */
  readonly subcommand?: RegExp;
  /** A word that belongs to no flag is a folder, and no message. */
  readonly takesFolder?: true;
}

/** The command, changed to continue the conversation. Unless it `keepsMessage`, none is sent. */
export function resuming(
  command: CommandLine,
  how: Resumption,
  conversationId: string,
  keepsMessage: boolean,
): string[] {
  const isMessage = ([word = '']: string[]) => (isFlag(word) ? how.prompting?.test(nameOf(word)) : !how.takesFolder);
  const groups = grouped(command.options, how).filter(
    (group) => !how.choosing.test(nameOf(group[0] ?? '')) && (keepsMessage || !isMessage(group)),
  );
  const at = groups.findIndex(([word = '']) => !isFlag(word) && !how.subcommand?.test(word));
  const options = groups.toSpliced(at < 0 ? groups.length : at, 0, how.naming(conversationId)).flat();
  const rest = command.argv.slice(command.program.length + command.options.length);
  return [...command.program, ...options, ...(keepsMessage ? rest : [])];
}

/** Each flag with its values, and each other word by itself. */
function grouped(words: readonly string[], { switches, lists }: Resumption): string[][] {
  const groups: string[][] = [];
  for (const word of words) {
    const last = groups.at(-1) ?? [];
    const [flag = ''] = last;
    const isOpen =
      isFlag(flag) && !flag.includes('=') && !switches.test(flag) && (last.length === 1 || lists.test(flag));
    if (isOpen && !isFlag(word)) last.push(word);
    else groups.push([word]);
  }
  return groups;
}

const isFlag = (word: string) => word.startsWith('-');
const nameOf = (flag: string) => flag.replace(/=.*/s, '');
