import { Command } from 'commander';
import { VERSION } from '#platform/version';
import { addTerminalCommands } from './commands/agents/flags.js';
import { addCommonOptions } from './commands/options.js';
import { addPromptCommands } from './commands/prompts/flags.js';
import { addRunCommand } from './commands/run/flags.js';
import { addStatusCommands } from './commands/status/flags.js';

const EXAMPLES = `
Examples:
  belay run -- claude         supervise Claude Code in this terminal
  belay prompts               in another terminal: see what it waits for
  belay allow ID              let it go ahead, this once
  belay events last           read what was decided, by whom and why

Exit codes: 0 done, 1 refused or failed, 2 bad usage, config or plan, 4 a plan that did not complete.
 \`run\` exits as its agent did.`;

function bareProgram(): Command {
  const program = new Command('belay')
    .description(
      'Runs coding agents and other interactive programs, answers their prompts by policy or by asking you, and journals every decision before acting on it.',
    )
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: () => undefined })
    .configureHelp({ showGlobalOptions: true })
    .helpCommand(false)
    .addHelpText('after', EXAMPLES);
  addCommonOptions(program);
  return program;
}

/** Each command loads its own code only when it runs, and an everyday one starts without loading the others' flags. */
export async function programFor(args: readonly string[]): Promise<Command> {
  const everyday = bareProgram();
  addRunCommand(everyday);
  addPromptCommands(everyday);
  addTerminalCommands(everyday);
  addStatusCommands(everyday);
  if (everyday.commands.some((command) => command.name() === args[0])) return everyday;
  const whole = bareProgram();
  (await import('./all-commands.js')).addAllCommands(whole);
  return whole;
}
