import { displayLine, displayText } from '#domain/redaction/display';
import { Failure } from '#platform/failure';
import { serverPart } from '../../client/server-part.js';
import type { Settings } from '../../client/settings.js';
import { printResult } from '../../output/print.js';
import { printList } from '../../output/table.js';

interface Flags {
  readonly project?: true;
}

/** Resolves to whether all could be read. */
export async function listNotes(settings: Settings): Promise<boolean> {
  const notes = (await notebookFor(settings)).list();
  await printList(
    settings.json,
    notes,
    'This project has no notes. With `mcp: { notes: true }`, agents can keep some.',
    {
      NAME: ({ name }) => name ?? '',
      SCOPE: ({ scope, shadowed }) => (shadowed ? `${scope} (shadowed)` : scope),
      'FIRST LINE': ({ firstLine, problem }) => firstLine ?? `Cannot be read: ${problem ?? ''}`,
    },
  );
  return notes.every(({ problem }) => problem === undefined);
}

export async function showNote(settings: Settings, name: string, { project }: Flags): Promise<void> {
  const found = (await notebookFor(settings)).find(name, project && 'project');
  if (!found) throw unknown(name, project ? 'project note' : 'note');
  printResult(settings.json, { name, ...found }, displayText(found.text.replace(/\n$/, ''), Infinity));
}

export async function removeNote(settings: Settings, name: string, { project }: Flags): Promise<void> {
  const scope = project ? 'project' : 'local';
  if (!(await notebookFor(settings)).folders[scope].remove(name))
    throw unknown(name, `${scope} note`, project ? '' : " One of the project's needs --project.");
  printResult(settings.json, { name, scope, removed: true }, `Removed the ${scope} note "${displayLine(name, 80)}".`);
}

const unknown = (name: string, what: string, hint = '') =>
  new Failure('note_unknown', `There is no ${what} "${displayLine(name, 80)}". \`belay notes\` lists them.${hint}`);

async function notebookFor({ url, data }: Settings) {
  if (url !== undefined)
    throw new Failure(
      'usage',
      "Notes are files on the agent's machine, and no server is asked for them. Leave out --url, and unset BELAY_URL.",
    );
  const { Notebook, notePathsFor } = await (await serverPart('offlineRunner')).loadNotebook();
  return new Notebook(notePathsFor(process.cwd(), data));
}
