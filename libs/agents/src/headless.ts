import { CommandLine } from './common/command-line.js';
import { loadAgent } from './registry.js';

/** Whether a command runs one job of this agent, with no terminal interface. */
export async function isHeadless(argv: readonly string[], adapter: string): Promise<boolean> {
  const command = CommandLine.of(argv, adapter);
  return Boolean(command && (await loadAgent(adapter)).isHeadless?.(command));
}
