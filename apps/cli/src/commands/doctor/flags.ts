import type { Command } from 'commander';
import { handledBy } from '../options.js';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check the config, the journal, the servers and the agents, or with --url a whole installation')
    .option('--models', 'also ask each model in `plans.models` for one word, which costs a little')
    .action(handledBy(async () => (await import('./doctor.js')).doctor));
}
