import { mayBeCut } from '#domain/redaction/display';
import { MARK } from '#domain/redaction/spans';
import { CommandLine } from './common/command-line.js';
import { resuming } from './common/resumption.js';
import { entryNamed } from './registry.js';

const WORD = /(?:'[^']*'|\\'|[^\s'])+/g;
const QUOTING = /'([^']*)'|\\(')/g;

/** Why a command cannot be made: Belay knows no way for this agent, or a person must give the command. */
export type NotResumed = 'unsupported' | 'wrapped' | 'headless' | 'hidden';

/** A command that is given now, one that has run before, or the journal's redacted line for that. */
export type Origin =
  { readonly given: readonly string[] } | { readonly earlier: readonly string[] } | { readonly shown: string };

/** The command that continues a conversation. The message of a command that has run before is not sent again. */
export async function commandToResume(
  adapter: string,
  conversationId: string,
  origin: Origin,
): Promise<string[] | NotResumed> {
  const agent = await entryNamed(adapter).loadArguments?.();
  if (!agent?.resumption) return 'unsupported';
  if ('shown' in origin && mayBeCut(origin.shown)) return 'hidden';
  const argv = 'shown' in origin ? wordsOf(origin.shown) : 'given' in origin ? origin.given : origin.earlier;
  const command = CommandLine.of(argv, adapter);
  if (!command) return 'wrapped';
  if (!('given' in origin) && agent.isHeadless(command)) return 'headless';
  const resumed = resuming(command, agent.resumption, conversationId, 'given' in origin);
  // A backslash may be the journal's way to show a character.
  return 'shown' in origin && resumed.some((word) => word.includes(MARK) || word.includes('\\')) ? 'hidden' : resumed;
}

function wordsOf(line: string): string[] {
  return (line.match(WORD) ?? []).map((word) => word.replace(QUOTING, '$1$2'));
}
