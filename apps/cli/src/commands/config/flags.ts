import type { Command } from 'commander';
import { settingsOf } from '../options.js';

export function addInitCommand(program: Command): void {
  program
    .command('init')
    .description('write a commented config for the agents found on PATH')
    .option('--print', 'print it instead of writing it')
    .option('--schema', "print the config's JSON Schema, for editors")
    .action(async ({ print, schema }: { print?: true; schema?: true }, command: Command) => {
      const { init, printSchema } = await import('./init.js');
      if (schema) printSchema();
      else await init(settingsOf(command), print ?? false);
    });
}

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
