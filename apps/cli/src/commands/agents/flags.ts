import type { Command } from 'commander';
import { hideUnknownOption, id, RUN_ARGUMENT, runOption, TEXT_ARGUMENT, handledBy } from '../options.js';

export function addTerminalCommands(program: Command): void {
  program
    .command('send')
    .description('send a line to an agent that is not asking anything')
    .argument('<agent>')
    .argument('[text]', TEXT_ARGUMENT)
    .exitOverride(hideUnknownOption)
    .addOption(runOption())
    .action(handledBy(async () => (await import('./agents.js')).sendLine));

  program
    .command('attach')
    .summary("show an agent's terminal, and type into it")
    .description(
      "Show an agent's terminal, and type into it. The policy keeps working while you chat. Ctrl-] detaches.",
    )
    .argument('<agent>')
    .option('--hold', 'keep the terminal, so that the policy answers nothing until you detach')
    .addOption(runOption())
    .action(handledBy(async () => (await import('./attach.js')).attach));
}

export function addLifecycleCommands(program: Command): void {
  program
    .command('stop')
    .description('end one agent and every process that it started')
    .argument('<agent>')
    .addOption(runOption())
    .action(handledBy(async () => (await import('./agents.js')).stopAgent));

  for (const action of ['start', 'restart'] as const) {
    const command = program
      .command(action)
      .description(
        action === 'start'
          ? "launch an agent that is down, or with --url one from the server's config"
          : 'stop an agent, then launch it again',
      )
      .argument('<agent>')
      .argument('[command...]', 'its command, needed only if its runner has died since and --config lacks the agent')
      .addOption(runOption())
      .action(handledBy(async () => (await import('./agents.js')).startAgent, action));
    if (action === 'start') command.option('--resume', 'continue its last conversation, even if its run has ended');
  }

  program
    .command('end')
    .description('end a run and all its agents')
    .argument('<run>', RUN_ARGUMENT, id)
    .option('--force', 'end it even if its runner is gone, and journal its agents as lost')
    .action(handledBy(async () => (await import('./agents.js')).endRun));

  program
    .command('thaw')
    .description('resume a run whose journal had failed')
    .argument('<run>', RUN_ARGUMENT, id)
    .action(handledBy(async () => (await import('./agents.js')).thawRun));
}
