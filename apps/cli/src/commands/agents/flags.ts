import type { Command } from 'commander';
import { hideUnknownOption, id, RUN_ARGUMENT, runOption, settingsOf, TEXT_ARGUMENT } from '../options.js';

const agents = () => import('./agents.js');

export function addTerminalCommands(program: Command): void {
  program
    .command('send')
    .description('send a line to an agent that is not asking anything')
    .argument('<agent>')
    .argument('[text]', TEXT_ARGUMENT)
    .exitOverride(hideUnknownOption)
    .addOption(runOption())
    .action(async (name: string, argument: string | undefined, { run }: { run?: string }, command: Command) => {
      const text = await (await import('../typed-text.js')).typedText(argument, 'line_invalid');
      await (await agents()).sendLine(settingsOf(command), { name, run }, text);
    });

  program
    .command('attach')
    .summary("show an agent's terminal, and type into it")
    .description(
      "Show an agent's terminal, and type into it. The policy keeps working while you chat. Ctrl-] detaches.",
    )
    .argument('<agent>')
    .option('--hold', 'keep the terminal, so that the policy answers nothing until you detach')
    .addOption(runOption())
    .action(async (name: string, { run, hold }: { run?: string; hold?: true }, command: Command) => {
      await (await import('./attach.js')).attach(settingsOf(command), { name, run }, hold ?? false);
    });
}

export function addLifecycleCommands(program: Command): void {
  program
    .command('stop')
    .description('end one agent and every process that it started')
    .argument('<agent>')
    .addOption(runOption())
    .action(async (name: string, { run }: { run?: string }, command: Command) => {
      await (await agents()).stopAgent(settingsOf(command), { name, run });
    });

  for (const action of ['start', 'restart'] as const) {
    program
      .command(action)
      .description(
        action === 'start'
          ? "launch an agent that is down, or with --url one from the server's config"
          : 'stop an agent, then launch it again',
      )
      .argument('<agent>')
      .argument('[command...]', 'its command, needed only if its runner has died since and --config lacks the agent')
      .addOption(runOption())
      .action(async (name: string, argv: string[], { run }: { run?: string }, command: Command) => {
        await (await agents()).startAgent(settingsOf(command), { name, run }, action, argv);
      });
  }

  for (const action of ['end', 'thaw'] as const) {
    program
      .command(action)
      .description(action === 'end' ? 'end a run and all its agents' : 'resume a run whose journal had failed')
      .argument('<run>', RUN_ARGUMENT, id)
      .action(async (run: string, _flags: object, command: Command) => {
        await (await agents()).endOrThawRun(settingsOf(command), run, action);
      });
  }
}
