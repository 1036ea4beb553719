import { commandOf } from './find-agents.js';
import { entryNamed } from './registry.js';

/** Whether a command runs one job of this agent, with no terminal interface. */
export async function isHeadless(argv: readonly string[], adapter: string): Promise<boolean> {
  const command = commandOf(argv, adapter);
  return Boolean(command && (await entryNamed(adapter).loadArguments?.())?.isHeadless(command));
}
