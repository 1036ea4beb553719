import { type Command, InvalidArgumentError, Option } from 'commander';
import { ADAPTER_NAMES } from '#agents/registry';
import { parseDollars } from '#domain/run/usage/limits';
import { MICROS_PER_USD } from '#domain/run/usage/totals';
import { promptTimeout, labels, withReportOptions, handledBy, wholeNumber } from '../options.js';

export function addRunCommand(program: Command): void {
  withReportOptions(program.command('run'))
    .summary('supervise one command')
    .description(
      'Supervise one command as a new run, in this directory and environment. Shows its terminal, and exits with its exit code. Ctrl-] detaches. A headless agent, such as `claude -p`, gets this stdin and stdout instead.',
    )
    .usage('[options] -- COMMAND...')
    .argument('<command...>', 'the program and its arguments')
    .option('--name <agent>', "the agent's name (default: the program's)")
    .addOption(
      new Option('--adapter <adapter>', "how to read its prompts (default: by the program's name)").choices(
        ADAPTER_NAMES,
      ),
    )
    .option('--label <labels>', 'the labels that its runner must have, such as gpu,linux', labels)
    .option('--once', "end the agent and the run when the agent's first turn ends")
    .option('--sandbox', 'confine it to this directory, whatever the config says')
    .option('--no-sandbox', 'do not confine it')
    .option('--detach', 'print the id of the run and return at once')
    .option(
      '--prompt-timeout <duration>',
      'end the run with exit code 1 if a prompt waits longer, such as 90s or 10m',
      promptTimeout,
    )
    .option(
      '--max-tokens <n>',
      'end the run with exit code 1 at this many tokens, cached ones included',
      wholeNumber(1),
    )
    .option('--max-cost <usd>', 'end the run with exit code 1 at this estimated cost, in dollars', dollars)
    .action(handledBy(async () => (await import('./run.js')).run));
}

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description('try Belay on ordinary programs in a scratch folder')
    .action(handledBy(async () => (await import('./demo.js')).demo));
}

function dollars(text: string): number {
  const micros = parseDollars(text);
  if (!micros) throw new InvalidArgumentError('It must be an amount of dollars above 0, such as 5 or 0.50.');
  return micros / MICROS_PER_USD;
}
