import { statSync } from 'node:fs';
import { everyRun, findRun } from '#contracts/find-run';
import type { JournalReader } from '#journal';
import { openReader } from '../client/journal.js';
import { Failure } from '../output/failure.js';
import type { Settings } from '../settings.js';
import type { Archive } from './archive.js';
import { exportedRun } from './exported-run.js';
import { storedRun } from './stored-run.js';

/** No run's id has a dot or a slash. */
export function namesAFile(runOrFile: string): boolean {
  return /[./]/.test(runOrFile) || (statSync(runOrFile, { throwIfNoEntry: false })?.isFile() ?? false);
}

export async function openArchive(settings: Settings, runOrFile: string): Promise<Archive> {
  if (namesAFile(runOrFile)) return exportedRun(runOrFile);
  const journal = await localJournal(settings);
  return storedRun(journal, await findRun(journal, runOrFile), settings.data);
}

export async function* allArchives(settings: Settings): AsyncGenerator<Archive> {
  const journal = await localJournal(settings);
  for await (const head of everyRun(journal)) yield storedRun(journal, head, settings.data);
}

function localJournal(settings: Settings): Promise<JournalReader> {
  if (settings.url === undefined) return openReader(settings);
  throw new Failure(
    'usage',
    'This command reads a data folder or an exported file, and takes no --url. Export the run on its server.',
  );
}
