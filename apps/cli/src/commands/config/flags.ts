import type { Command } from 'commander';
import { handledBy } from '../options.js';

export function addInitCommand(program: Command): void {
  program
    .command('init')
    .description('write a commented config for the agents found on PATH')
    .option('--print', 'print it instead of writing it')
    .option('--schema', "print the config's JSON Schema, for editors")
    .action(handledBy(async () => (await import('./init.js')).init));
}

export function addNotifyCommand(program: Command): void {
  program
    .command('notify')
    .description("try the config's webhooks")
    .command('test')
    .description('send a test notice to each webhook, and say what happened')
    .action(handledBy(async () => (await import('./notify-test.js')).testWebhooks));
}
