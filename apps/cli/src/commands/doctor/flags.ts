import type { Command } from 'commander';
import { settingsOf } from '../options.js';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check the config, the journal, the servers and the agents, or with --url a whole installation')
    .action(async (_flags: object, command: Command) => {
      if (!(await (await import('./doctor.js')).doctor(settingsOf(command)))) process.exitCode = 1;
    });
}
