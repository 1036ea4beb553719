import { type Command, Option } from 'commander';
import { ROLES } from '#domain/actor';
import { duration, handledBy } from '../options.js';

export function addAccessCommands(program: Command): void {
  program
    .command('web')
    .description('print a link that signs a browser in to the web app')
    .action(handledBy(async () => (await import('./web.js')).printSignInLink));

  const token = program.command('token').description('add, list and revoke named tokens');
  token
    .command('add')
    .description('make a token and print it; it cannot be shown again')
    .argument('<name>', 'the name under which the journal records whoever uses it')
    .addOption(
      new Option(
        '--role <role>',
        'an operator answers and types, a viewer only looks (default: viewer, or operator with --launch)',
      ).choices(ROLES),
    )
    .option('--launch', "let an operator run any command, under a policy no looser than the server's")
    .option('--expires <duration>', 'how long it lasts, such as 12h or 30d (default: until it is revoked)', duration)
    .action(handledBy(async () => (await import('./tokens.js')).addToken));
  token
    .command('list')
    .description('list the named tokens')
    .action(handledBy(async () => (await import('./tokens.js')).listTokens));
  token
    .command('revoke')
    .description('revoke a token or sign a person out, and close their browser sessions and terminals')
    .argument('<name>')
    .action(handledBy(async () => (await import('./tokens.js')).revokeToken));
}
