import { type Command, Option } from 'commander';
import { hideUnknownOption, id, TEXT_ARGUMENT, handledBy } from '../options.js';

export function addPromptCommands(program: Command): void {
  program
    .command('prompts')
    .description('list the prompts that wait for a person')
    .argument('[id]', 'show one prompt in full, with its screen', id)
    .option('--watch', 'keep the list up to date, and on a terminal answer with single keys')
    .action(handledBy(async () => (await import('./prompts.js')).listPrompts));

  program
    .command('allow')
    .description('allow what a prompt asks, this once or from now on')
    .argument('<id>', 'from `belay prompts`', id)
    .option('--read <receipt>', 'for a long request: the receipt that `belay prompts ID` prints after all of it')
    .addOption(
      new Option('--remember <scope>', 'also keep the rule that `belay prompts` shows with it').choices([
        'run',
        'project',
      ]),
    )
    .action(handledBy(async () => (await import('./prompts.js')).decide, 'allow'));

  program
    .command('deny')
    .description('deny what a prompt asks')
    .argument('<id>', 'from `belay prompts`', id)
    .option('--reason <text>', 'one line that tells the agent why, or what to do instead')
    .action(handledBy(async () => (await import('./prompts.js')).decide, 'deny'));

  program
    .command('choose')
    .description("choose among the options of a prompt's menu")
    .argument('<id>', 'from `belay prompts`', id)
    .argument('[option...]', 'its number or its label; in a menu of boxes, all that are to be ticked')
    .option('--none', 'tick none of the boxes')
    .action(handledBy(async () => (await import('./prompts.js')).choose));

  program
    .command('answer')
    .description('type an answer to a prompt')
    .argument('<id>', 'from `belay prompts`', id)
    .argument('[text]', TEXT_ARGUMENT)
    .option('--enter', 'press only Enter, to take a default or to finish a line')
    .exitOverride(hideUnknownOption)
    .action(handledBy(async () => (await import('./prompts.js')).answerWithText));
}

export function addResolveCommand(program: Command): void {
  program
    .command('resolve')
    .description('record whether an uncertain write arrived, which unfreezes its agent')
    .argument('<delivery>', 'from `belay status`', id)
    .addOption(new Option('--as <finding>', 'what you found').choices(['written', 'not-written']).makeOptionMandatory())
    .action(handledBy(async () => (await import('./prompts.js')).resolveDelivery));
}
