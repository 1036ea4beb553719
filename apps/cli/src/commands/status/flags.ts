import { type Command, Option } from 'commander';
import { RUN_OUTCOMES } from '#domain/run/model/run-outcome';
import { searchText, withPeriod } from '../search-options.js';
import { id, RUN_ARGUMENT, RUN_OR_FILE, wholeNumber, handledBy } from '../options.js';

export function addStatusCommands(program: Command): void {
  withPeriod(program.command('runs'))
    .description('list runs, newest first')
    .option(
      '--match <text>',
      'only those with this text in their id, command, folder, plan, agents or starter',
      searchText,
    )
    .addOption(new Option('--outcome <outcome>', 'only those that stand so').choices(RUN_OUTCOMES))
    .option('--limit <count>', 'how many runs to list', wholeNumber(1), 100)
    .action(handledBy(async () => (await import('./runs.js')).listRuns));

  program
    .command('runners')
    .description('list the runners that answer, with their labels and load')
    .action(handledBy(async () => (await import('./runners.js')).listRunners));

  program
    .command('status')
    .description('show the agents of one run, or of all live ones')
    .argument('[run]', RUN_ARGUMENT, id)
    .action(handledBy(async () => (await import('./status.js')).showStatus));

  program
    .command('events')
    .description("print a run's journal")
    .argument('<run>', RUN_OR_FILE)
    .option('--from <seq>', 'begin at this event', wholeNumber(0), 1)
    .option('--follow', 'keep printing until the run ends')
    .action(handledBy(async () => (await import('./events.js')).printEvents));
}
