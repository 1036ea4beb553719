import type { CommandLine } from '../common/command-line.js';
import { hasShortFlag } from './arguments.js';

/** These fail if they are given `--approval-mode`. */
const SUBCOMMANDS = 'auth channel extension extensions gemma hook hooks mcp models skill skills'.split(' ');

export interface ApprovalMode {
  readonly command: CommandLine;
  readonly mode: string;
  /** Names the mode if it does not ask, for a warning. */
  readonly neverAsks: string[];
}

/** Makes Gemini CLI or Qwen Code ask, unless the user has chosen a mode. */
export function withApprovalMode(given: CommandLine, usersMode: string | undefined): ApprovalMode {
  const isYolo = given.flag('--yolo') ?? hasShortFlag(given, 'y');
  const chosen = isYolo ? 'yolo' : (given.value('--approval-mode', '--approvalMode') ?? usersMode);
  const mode = chosen ?? 'default';
  return {
    command: (chosen ?? given.flag(...SUBCOMMANDS)) ? given : given.with('--approval-mode=default'),
    mode,
    neverAsks: ['default', 'plan'].includes(mode) ? [] : [`the approval mode ${mode}`],
  };
}
