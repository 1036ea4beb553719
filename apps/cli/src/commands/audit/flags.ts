import { type Command, InvalidArgumentError } from 'commander';
import { KINDS } from '#domain/projections/audit/entry';
import { id, settingsOf, wholeNumber } from '../options.js';
import type { Filter, Scope } from './audit.js';

export function addAuditCommands(program: Command): void {
  const audit = program
    .command('audit')
    .description("list, count or check what was decided, in Belay's journal or in a Relayer audit file");

  withFilter(withScope(audit.command('show', { isDefault: true })))
    .description('list the last entries')
    .option('--limit <count>', 'how many entries to list, or 0 for all', wholeNumber(0), 50)
    .option('--csv', 'print CSV in which a spreadsheet will run no formula')
    .action(async (file: string | undefined, flags: Scope & Filter & { limit: number }, command: Command) => {
      await (await import('./audit.js')).showAudit(settingsOf(command), scoped(file, flags, command));
    });

  withFilter(withScope(audit.command('stats')))
    .alias('summary')
    .description('count the entries by agent, kind, decision, actor and outcome')
    .action(async (file: string | undefined, flags: Scope & Filter, command: Command) => {
      await (await import('./audit.js')).showAuditStats(settingsOf(command), scoped(file, flags, command));
    });

  withScope(audit.command('verify'))
    .description("check each run's hash chain, or a file's sequence and shape, and exit 1 on any issue")
    .action(async (file: string | undefined, flags: Scope, command: Command) => {
      await (await import('./audit.js')).verifyAudit(settingsOf(command), scoped(file, flags, command));
    });
}

function withScope(command: Command): Command {
  return command
    .argument('[file]', "a Relayer audit file, in place of Belay's journal")
    .option('--path <file>', 'another way to name that file')
    .option('--no-rotated', 'leave out FILE.1, FILE.2 and so on')
    .option('--run <run>', 'one run: its id, the start of it, or `last`', id);
}

function withFilter(command: Command): Command {
  return command
    .option('--agent <agent>', "one agent's entries", id)
    .option('--kind <kind>', 'entries of one kind, such as decision or delivery', kind);
}

function scoped<Flags extends Scope>(file: string | undefined, flags: Flags, command: Command): Flags {
  if (file !== undefined && flags.path !== undefined) command.error('Name the file once, with --path or without.');
  return { ...flags, path: file ?? flags.path };
}

function kind(text: string): string {
  if (KINDS.includes(id(text))) return id(text);
  throw new InvalidArgumentError(`It must be one of ${KINDS.join(', ')}.`);
}
