import { type Command, Option } from 'commander';
import { ADAPTER_NAMES } from '#agents/registry';
import { handledBy } from '../options.js';

export function addDetectCommand(program: Command): void {
  program
    .command('detect')
    .description('play terminal recordings through the detector, and list the prompts that it sees')
    .argument('<file...>', 'asciicast recordings, such as `asciinema rec --stdin` makes')
    .addOption(new Option('--adapter <adapter>', 'how to read them').choices(ADAPTER_NAMES).default('generic'))
    .option('--explain', 'also show the rule and the screen of each prompt, and the screens where one may be missed')
    .action(handledBy(async () => (await import('./detect.js')).detect));
}
