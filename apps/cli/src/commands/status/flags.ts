import type { Command } from 'commander';
import { id, RUN_ARGUMENT, RUN_OR_FILE, settingsOf, wholeNumber } from '../options.js';

export function addStatusCommands(program: Command): void {
  program
    .command('runs')
    .description('list runs, newest first')
    .option('--limit <count>', 'how many runs to list', wholeNumber(1, 1000), 100)
    .action(async ({ limit }: { limit: number }, command: Command) => {
      await (await import('./status.js')).listRuns(settingsOf(command), limit);
    });

  program
    .command('runners')
    .description('list the runners that answer, with their labels and load')
    .action(async (_flags: object, command: Command) =>
      (await import('./runners.js')).listRunners(settingsOf(command)),
    );

  program
    .command('status')
    .description('show the agents of one run, or of all live ones')
    .argument('[run]', RUN_ARGUMENT, id)
    .action(async (run: string | undefined, _flags: object, command: Command) => {
      await (await import('./status.js')).showStatus(settingsOf(command), run);
    });

  program
    .command('events')
    .description("print a run's journal")
    .argument('<run>', RUN_OR_FILE)
    .option('--from <seq>', 'begin at this event', wholeNumber(0), 1)
    .option('--follow', 'keep printing until the run ends')
    .action(async (run: string, { from, follow }: { from: number; follow?: true }, command: Command) => {
      await (await import('./events.js')).printEvents(settingsOf(command), run, Math.max(1, from), follow ?? false);
    });
}
