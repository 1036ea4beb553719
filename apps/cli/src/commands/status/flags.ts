import type { Command } from 'commander';
import { PAGE_ITEMS_MAX } from '#domain/limits';
import { id, RUN_ARGUMENT, RUN_OR_FILE, wholeNumber, handledBy } from '../options.js';

export function addStatusCommands(program: Command): void {
  program
    .command('runs')
    .description('list runs, newest first')
    .option('--limit <count>', 'how many runs to list', wholeNumber(1, PAGE_ITEMS_MAX), 100)
    .action(handledBy(async () => (await import('./status.js')).listRuns));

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
