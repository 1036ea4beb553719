import { CommandLine } from '../common/command-line.js';

/** The word with which each known agent speaks ACP in the place of its own interface. */
const SWITCHES: Readonly<Record<string, RegExp>> = {
  gemini: /^--(?:experimental-)?acp(?:=true)?$/,
  qwen: /^--(?:experimental-)?acp(?:=true)?$/,
  copilot: /^--acp$/,
  opencode: /^acp$/,
  kilo: /^acp$/,
  kilocode: /^acp$/,
  goose: /^acp$/,
  zero: /^acp$/,
};
const ACP_PROGRAM = /(?:^|\/)(?:claude-(?:agent|code)|codex)-acp(?:@[^/]*)?$/;

/** Whether this command, without its wrappers, starts a known agent that then only waits for an ACP client. */
export function speaksAcp(argv: readonly string[]): boolean {
  const [program = '', ...args] = argv;
  if (args.some((word) => /^(?:-h|--help|--version)$/.test(word))) return false;
  const isSwitchedBy = ([agent, word]: [string, RegExp]) =>
    CommandLine.of([program], agent) && args.some((arg, at) => word.test(arg) && (at === 0 || arg.startsWith('-')));
  return ACP_PROGRAM.test(program) || Object.entries(SWITCHES).some(isSwitchedBy);
}
