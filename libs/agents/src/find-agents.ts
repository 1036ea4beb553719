import { innerCommands, type InnerCommand } from '#domain/shell/inner-commands';
import { ownProgramAt } from '#domain/shell/package-runners';
import { valueOf } from '#domain/shell/surroundings';
import type { LaunchSpec } from '#domain/launch';
import { CommandLine } from './common/command-line.js';
import { adapterNamed, agentNamed } from './known-agents.js';

/** A command that starts an agent, somewhere within a launch. */
export interface FoundAgent extends InnerCommand {
  readonly name: string;
  /** Its words as the agent will get them. One that only the shell will know is as it was written. */
  readonly argv: readonly string[];
}

type Launched = Pick<LaunchSpec, 'argv'> & Partial<Pick<LaunchSpec, 'adapter' | 'cwd' | 'env'>>;

/** The agents that a launch starts. With an `adapter`, a script that has that agent's name within its own is one too. */
export function findAgents({ argv, adapter = '', cwd = '/', env = {} }: Launched): FoundAgent[] {
  const found = innerCommands(argv, { cwd, env, locals: {} }).flatMap((command): FoundAgent[] => {
    const values = command.words.map((word) => valueOf(word, command.around));
    const texts = command.words.map(({ text }, at) => values[at] ?? text);
    const at = ownProgramAt(command.words);
    const program = texts[at] ?? '';
    // As in `${AGENT:-claude}` and `$(which claude)`.
    const candidates = values[at] === null ? [program, ...program.split(/:-|[^\w./@-]+/)] : [program];
    const isChosen = adapterNamed(adapter) !== undefined && CommandLine.of([program], adapter) !== undefined;
    const name = isChosen ? adapter : candidates.map(agentNamed).find(Boolean);
    return name === undefined ? [] : [{ ...command, name, argv: texts }];
  });
  // A script may well print the version first.
  const working = found.filter(({ argv }) => !/^--(?:version|help)$/.test(argv.at(-1) ?? ''));
  return working.length > 0 ? working : found.slice(0, 1);
}

/** The agent's own arguments, behind whatever wraps it. */
export function commandOf(argv: readonly string[], adapter: string): CommandLine | undefined {
  const found = findAgents({ argv, adapter }).find(({ name }) => name === adapter);
  return CommandLine.of(found?.argv ?? argv, adapter);
}
