import type { Command } from 'commander';
import { handledBy } from '../options.js';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check the config, the journal, the servers and the agents, or with --url a whole installation')
    .action(handledBy(async () => (await import('./doctor.js')).doctor));
}
