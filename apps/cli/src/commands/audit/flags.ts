import { type Command, InvalidArgumentError } from 'commander';
import { KINDS } from '#domain/projections/audit/entry';
import { id, wholeNumber, handledBy } from '../options.js';

export function addAuditCommands(program: Command): void {
  const audit = program
    .command('audit')
    .description("list, count or check what was decided, in Belay's journal or in a Relayer audit file");

  withFilter(withScope(audit.command('show', { isDefault: true })))
    .description('list the last entries')
    .option('--limit <count>', 'how many entries to list, or 0 for all', wholeNumber(0), 50)
    .option('--csv', 'print CSV in which a spreadsheet will run no formula')
    .action(handledBy(async () => (await import('./audit.js')).showAudit));

  withFilter(withScope(audit.command('stats')))
    .alias('summary')
    .description('count the entries by agent, kind, decision, actor and outcome')
    .action(handledBy(async () => (await import('./audit.js')).showAuditStats));

  withScope(audit.command('verify'))
    .description("check each run's hash chain, or a file's sequence and shape, and exit 1 on any issue")
    .action(handledBy(async () => (await import('./audit.js')).verifyAudit));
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

function kind(text: string): string {
  if (KINDS.includes(id(text))) return id(text);
  throw new InvalidArgumentError(`It must be one of ${KINDS.join(', ')}.`);
}
