import { type Command, Option } from 'commander';
import { ADAPTER_NAMES } from '#agents/registry';
import { promptTimeout, labels, withReportOptions, handledBy } from '../options.js';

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
    .action(handledBy(async () => (await import('./run.js')).run));
}

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description('try Belay on ordinary programs in a scratch folder')
    .action(handledBy(async () => (await import('./demo.js')).demo));
}
