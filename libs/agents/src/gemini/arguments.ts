import type { CommandLine } from '../common/command-line.js';
import type { Resumption } from '../common/resumption.js';

/** With one of these first, Gemini runs no model. */
const SUBCOMMANDS = /^(?:extensions?|gemma|hooks?|mcp|models|skills?)$/;
const ONLY_PRINTS = /^(?:-[hlv]|--(?:help|version|list-(?:extensions|models|sessions)))$/;

/** The words before any `--`. */
function optionsOf({ argv, program }: CommandLine): string[] {
  const end = argv.indexOf('--', program.length);
  return argv.slice(program.length, end < 0 ? undefined : end);
}

/** Also when it is joined to others, as in `-yp`. */
export function hasShortFlag(command: CommandLine, letter: string): boolean {
  return optionsOf(command).some((word) => /^-([a-z]+)(?:=|$)/.exec(word)?.[1]?.includes(letter));
}

export function isHeadless(command: CommandLine): boolean {
  return command.flag('--prompt') !== undefined || hasShortFlag(command, 'p');
}

/** False when in doubt, since such a launch gets no hooks. A subcommand's name may also be a flag's value. */
export function runsNoModel(command: CommandLine, subcommands = SUBCOMMANDS): boolean {
  const words = optionsOf(command).filter((word) => word !== '-d' && word !== '--debug');
  const [first] = words;
  return first !== undefined && (subcommands.test(first) || words.every((word) => ONLY_PRINTS.test(word)));
}

/** The values of a flag that takes a list with commas, and may be repeated. */
export function listed(command: CommandLine, ...flags: string[]): string[] {
  return command
    .values(...flags)
    .flatMap((list) => list.split(','))
    .map((item) => item.trim());
}

/** The whole command line, with these options after the user's. */
export function endingWith(command: CommandLine, options: readonly string[]): string[] {
  return command.argv.toSpliced(command.program.length + optionsOf(command).length, 0, ...options);
}

export const resumption: Resumption = {
  naming: (id) => ['--resume', id],
  choosing: /^(?:-r|--(?:resume|session-id|session-file))$/,
  prompting: /^(?:-i|--prompt-interactive)$/,
  switches:
    /^(?:-[dsy]+|--(?:accept-raw-output-risk|debug|no-[\w-]+|raw-output|sandbox|screen-reader|skip-trust|yolo))$/,
  lists: /^(?:-e|--(?:(?:admin-)?policy|allowed-[\w-]+|extensions|include-directories))$/,
};
