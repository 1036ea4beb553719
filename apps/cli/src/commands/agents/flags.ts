import type { Command } from 'commander';
import { id, RUN_ARGUMENT, runOption, settingsOf } from '../options.js';

const agents = () => import('./agents.js');

export function addLifecycleCommands(program: Command): void {
  program
    .command('stop')
    .description('end one agent and all that it started')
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
          ? "launch an agent that is down, or with --url one of the server's config"
          : 'stop an agent, then launch it again',
      )
      .argument('<agent>')
      .argument('[command...]', 'only after the runner died: the command again, unless --config has it')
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
