import { type Command, Option } from 'commander';
import { ADAPTER_NAMES, type AdapterName } from '#agents/registry';
import { promptTimeout, labels, settingsOf, withReportOptions } from '../options.js';

interface RunFlags {
  name?: string;
  adapter?: AdapterName;
  label?: string[];
  detach?: true;
  promptTimeout?: number;
  export?: string;
  summary?: string;
}

export function addRunCommand(program: Command): void {
  withReportOptions(program.command('run'))
    .summary('supervise one command')
    .description(
      'Supervise one command as a new run, in this directory and environment. Shows its terminal, and exits with its exit code. Ctrl-] detaches.',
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
    .option('--detach', 'print the id of the run and return at once')
    .option(
      '--prompt-timeout <duration>',
      'end the run with exit code 1 if a prompt waits longer, such as 90s or 10m',
      promptTimeout,
    )
    .action(async (argv: string[], flags: RunFlags, command: Command) => {
      const { name, adapter, label, detach, promptTimeout: promptTimeoutMs } = flags;
      const { run } = await import('./run.js');
      process.exitCode = await run(
        settingsOf(command),
        { argv, name, adapter, labels: label },
        { detach: detach ?? false, promptTimeoutMs, files: { export: flags.export, summary: flags.summary } },
      );
    });
}

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description('try Belay on ordinary programs in a scratch folder')
    .action(async (_flags: object, command: Command) => {
      const { demo } = await import('./demo.js');
      process.exitCode = await demo(settingsOf(command));
    });
}
