import type { CommandLine } from '../common/command-line.js';

/** Only those that the tested release has, since Claude takes any other word for a prompt. */
const SUBCOMMANDS = 'auth doctor install mcp plugin plugins setup-token update upgrade'.split(' ');
/** Short flags can be joined, as in `-cp`. */
const PRINT = /^(?:--print$|-c?p)/;

export function isHeadless(command: CommandLine): boolean {
  return command.options.some((word) => PRINT.test(word));
}

/** False when in doubt, since such a launch gets no hooks. A word that follows a flag may be that flag's value. */
export function runsNoModel({ options }: CommandLine): boolean {
  const onlyPrints = options.some((word, at) => {
    const before = options[at - 1] ?? '';
    return /^(?:-[hv]|--help|--version)$/.test(word) && (!before.startsWith('-') || /^(?:-p|--print)$/.test(before));
  });
  return onlyPrints || SUBCOMMANDS.includes(options[0] ?? '');
}
