import type { CommandLine } from '../common/command-line.js';
import type { Resumption } from '../common/resumption.js';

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

export const resumption: Resumption = {
  naming: (id) => ['--resume', id],
  choosing: /^(?:-[cr]|--(?:continue|resume|session-id|fork-session|from-pr|teleport))$/,
  switches:
    /^(?:-c|-c?p|--(?:(?:allow-)?dangerously-skip-permissions|allow-account-switch|ax-screen-reader|bare|brief|chrome|continue|disable-slash-commands|exclude-[\w-]+|fork-session|forward-subagent-text|ide|include-[\w-]+|no-[\w-]+|print|replay-user-messages|restricted|safe-mode|strict-mcp-config|tmux|verbose))$/,
  lists: /^--(?:add-dir|(?:dis)?allowed(?:T|-t)ools|betas|file|mcp-config|tools)$/,
};
