import { type Command, type CommanderError, Option } from 'commander';
import { CHOICES } from '#domain/question';
import { Failure } from '#platform/failure';
import { id, runOption, settingsOf } from '../options.js';

const prompts = () => import('./prompts.js');
const typed = () => import('../typed-text.js');
const FROM_STDIN = 'one line; without it, it is read from stdin, unechoed on a terminal';

export function addPromptCommands(program: Command): void {
  program
    .command('prompts')
    .description('list what waits on a person')
    .argument('[id]', 'show one prompt in full, with its screen', id)
    .option('--watch', 'follow the queue, and on a terminal take answers by key')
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
    .argument('[text]', FROM_STDIN)
    .exitOverride(hideUnknownOption)
    .action(async (promptId: string, argument: string | undefined, _flags: object, command: Command) => {
      const text = await (await typed()).typedText(argument, 'answer_invalid');
      await (await prompts()).answerPrompt(settingsOf(command), promptId, { text });
    });

  program
    .command('send')
    .description('send a line to an agent that is not asking anything')
    .argument('<agent>')
    .argument('[text]', FROM_STDIN)
    .exitOverride(hideUnknownOption)
    .addOption(runOption())
    .action(async (name: string, argument: string | undefined, { run }: { run?: string }, command: Command) => {
      const text = await (await typed()).typedText(argument, 'line_invalid');
      await (await import('../agents/agents.js')).sendLine(settingsOf(command), { name, run }, text);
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
      await (await import('../agents/attach.js')).attach(settingsOf(command), { name, run }, hold ?? false);
    });
}

export function addResolveCommand(program: Command): void {
  program
    .command('resolve')
    .description('record what became of an uncertain write, and so unfreeze its session')
    .argument('<delivery>', 'from `belay status`', id)
    .addOption(new Option('--as <finding>', 'what you found').choices(['written', 'not-written']).makeOptionMandatory())
    .action(async (deliveryId: string, { as }: { as: string }, command: Command) => {
      await (
        await prompts()
      ).resolveDelivery(settingsOf(command), deliveryId, as === 'written' ? 'written' : 'not_written');
    });
}

/** The usual message quotes the unknown option, which here may be a password. */
function hideUnknownOption(error: CommanderError): never {
  if (error.code !== 'commander.unknownOption') throw error;
  throw new Failure('usage', 'An option is not known. Text that begins with "-" goes after "--", or on stdin.');
}
