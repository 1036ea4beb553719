import { type Command, Option } from 'commander';
import { CHOICES } from '#domain/question';
import { Failure } from '#platform/failure';
import { hideUnknownOption, id, settingsOf, TEXT_ARGUMENT } from '../options.js';

const prompts = () => import('./prompts.js');

export function addPromptCommands(program: Command): void {
  program
    .command('prompts')
    .description('list the prompts that wait for a person')
    .argument('[id]', 'show one prompt in full, with its screen', id)
    .option('--watch', 'keep the list up to date, and on a terminal answer with single keys')
    .action(async (promptId: string | undefined, { watch }: { watch?: true }, command: Command) => {
      if (watch && promptId !== undefined)
        throw new Failure('usage', '--watch follows all prompts, so it takes no id.');
      if (watch) return (await import('./watch-prompts.js')).watchPrompts(settingsOf(command));
      const { listPrompts, showPrompt } = await prompts();
      await (promptId === undefined ? listPrompts(settingsOf(command)) : showPrompt(settingsOf(command), promptId));
    });

  for (const decision of CHOICES) {
    program
      .command(decision)
      .description(decision === 'allow' ? 'allow what a prompt asks, this once' : 'deny what a prompt asks')
      .argument('<id>', 'from `belay prompts`', id)
      .action(async (promptId: string, _flags: object, command: Command) => {
        await (await prompts()).answerPrompt(settingsOf(command), promptId, { decision });
      });
  }

  program
    .command('answer')
    .description('type an answer to a prompt')
    .argument('<id>', 'from `belay prompts`', id)
    .argument('[text]', TEXT_ARGUMENT)
    .exitOverride(hideUnknownOption)
    .action(async (promptId: string, argument: string | undefined, _flags: object, command: Command) => {
      const text = await (await import('../typed-text.js')).typedText(argument, 'answer_invalid');
      await (await prompts()).answerPrompt(settingsOf(command), promptId, { text });
    });
}

export function addResolveCommand(program: Command): void {
  program
    .command('resolve')
    .description('record whether an uncertain write arrived, which unfreezes its agent')
    .argument('<delivery>', 'from `belay status`', id)
    .addOption(new Option('--as <finding>', 'what you found').choices(['written', 'not-written']).makeOptionMandatory())
    .action(async (deliveryId: string, { as }: { as: string }, command: Command) => {
      await (
        await prompts()
      ).resolveDelivery(settingsOf(command), deliveryId, as === 'written' ? 'written' : 'not_written');
    });
}
