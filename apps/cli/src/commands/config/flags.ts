import type { Command } from 'commander';
import { settingsOf } from '../options.js';

export function addNotifyCommand(program: Command): void {
  program
    .command('notify')
    .description("try the config's webhooks")
    .command('test')
    .description('send a test notice to each webhook, and say what happened')
    .action(async (_flags: object, command: Command) => {
      const { testWebhooks } = await import('./notify-test.js');
      if (!(await testWebhooks(settingsOf(command)))) process.exitCode = 1;
    });
}
