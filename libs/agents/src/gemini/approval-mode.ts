import type { CommandLine } from '../common/command-line.js';
import { neverAsksWarning } from '../common/warnings.js';

/** These fail if they are given `--approval-mode`. */
const SUBCOMMANDS = 'auth channel extension extensions gemma hook hooks mcp models skill skills'.split(' ');

/** Makes Gemini CLI or Qwen Code ask, unless the user has chosen a mode. Warns if that mode does not ask. */
export function withApprovalMode(
  given: CommandLine,
  usersMode: string | undefined,
): { command: CommandLine; warnings: string[] } {
  const mode = given.flag('-y', '--yolo') ? 'yolo' : (given.value('--approval-mode') ?? usersMode);
  if (given.flag(...SUBCOMMANDS)) return { command: given, warnings: [] };
  if (mode === undefined) return { command: given.with('--approval-mode=default'), warnings: [] };
  return {
    command: given,
    warnings: ['default', 'plan'].includes(mode) ? [] : [neverAsksWarning(`the approval mode ${mode}`)],
  };
}
