import type { Command } from 'commander';
import { handledBy } from '../options.js';

export function addNoteCommands(program: Command): void {
  const notes = program.command('notes').description("the notes that agents have kept about this folder's project");
  notes
    .command('list', { isDefault: true })
    .description('list them, each with its first line')
    .action(handledBy(async () => (await import('./notes.js')).listNotes));
  notes
    .command('show')
    .description('print the note that an agent would read')
    .argument('<name>')
    .option('--project', "the project's, even if there is a local one")
    .action(handledBy(async () => (await import('./notes.js')).showNote));
  notes
    .command('remove')
    .description('delete a local note')
    .argument('<name>')
    .option('--project', "delete the project's instead")
    .action(handledBy(async () => (await import('./notes.js')).removeNote));
}
