import { statSync } from 'node:fs';
import type { Archive } from '#archive/archive';
import { exportedRun } from '#archive/exported-run';
import { localFiles } from '#archive/local-files';
import { storedRun } from '#archive/stored-run';
import { everyRun, findRun } from '#contracts/find-run';
import type { JournalReader } from '#journal';
import { journalOf, openReader } from '../client/journal.js';
import { Failure } from '../output/failure.js';
import type { PlacesRead } from '../output/whole-file.js';
import type { Settings } from '../settings.js';

/** No run's id has a dot or a slash. */
export function namesAFile(runOrFile: string): boolean {
  return /[./]/.test(runOrFile) || (statSync(runOrFile, { throwIfNoEntry: false })?.isFile() ?? false);
}

export async function openArchive(settings: Settings, runOrFile: string): Promise<Archive> {
  if (namesAFile(runOrFile)) return exportedRun(runOrFile);
  const journal = await localJournal(settings);
  const head = await findRun(journal, runOrFile);
  return storedRun(journal, head, localFiles(settings.data, head.stream));
}

export async function* allArchives(settings: Settings): AsyncGenerator<Archive> {
  const journal = await localJournal(settings);
  for await (const head of everyRun(journal)) yield storedRun(journal, head, localFiles(settings.data, head.stream));
}

export async function placesRead(settings: Settings, runOrFile: string): Promise<PlacesRead> {
  return { source: namesAFile(runOrFile) ? runOrFile : await journalOf(settings), dataFolder: settings.data.path };
}

function localJournal(settings: Settings): Promise<JournalReader> {
  if (settings.url === undefined) return openReader(settings);
  throw new Failure(
    'usage',
    'This command reads a data folder or an exported file, and takes no --url. Export the run on its server.',
  );
}
