import { type Command, Option } from 'commander';
import { type Role, ROLES } from '#domain/actor';
import { settingsOf } from '../options.js';

const tokens = () => import('./tokens.js');

export function addAccessCommands(program: Command): void {
  program
    .command('web')
    .description('print a link that signs a browser in to the web app')
    .action(async (_flags: object, command: Command) => {
      await (await import('./web.js')).printSignInLink(settingsOf(command));
    });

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
    .action(async (name: string, { role, launch = false }: { role?: Role; launch?: boolean }, command: Command) => {
      await (
        await tokens()
      ).addToken(settingsOf(command), name.trim(), role ?? (launch ? 'operator' : 'viewer'), launch);
    });
  token
    .command('list')
    .description('list the named tokens')
    .action(async (_flags: object, command: Command) => (await tokens()).listTokens(settingsOf(command)));
  token
    .command('revoke')
    .description('revoke a token, and close its browser sessions and terminals')
    .argument('<name>')
    .action(async (name: string, _flags: object, command: Command) =>
      (await tokens()).revokeToken(settingsOf(command), name.trim()),
    );
}
