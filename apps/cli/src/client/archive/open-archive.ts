import { statSync } from 'node:fs';
import type { Archive } from '#archive/archive';
import { exportedRun } from '#archive/exported-run';
import { everyRun, findRun } from '#archive/find-run';
import { localFiles } from '#archive/local-files';
import { storedRun } from '#archive/stored-run';
import type { ProtectedPaths } from '../../output/whole-file.js';
import { journalOf, openReader } from '../journal.js';
import type { Settings } from '../settings.js';

/** Tells a file's name from a run's id, which never has a dot or a slash. */
export function isFileName(runOrFile: string): boolean {
  return /[./]/.test(runOrFile) || (statSync(runOrFile, { throwIfNoEntry: false })?.isFile() ?? false);
}

export async function openArchive(settings: Settings, runOrFile: string): Promise<Archive> {
  if (isFileName(runOrFile)) return exportedRun(runOrFile);
  if (settings.url !== undefined) return (await import('./fetched-run.js')).fetchedRun(settings, runOrFile);
  const journal = await openReader(settings);
  const head = await findRun(journal, runOrFile);
  return storedRun(journal, head, localFiles(settings.data, head.stream));
}

/** The one that is named, or else every run. */
export async function* archivesOf(settings: Settings, runOrFile: string | undefined): AsyncGenerator<Archive, void> {
  if (runOrFile !== undefined) return yield* [await openArchive(settings, runOrFile)];
  if (settings.url !== undefined) return yield* (await import('./fetched-run.js')).fetchedRuns(settings);
  const journal = await openReader(settings);
  for await (const head of everyRun(journal)) yield storedRun(journal, head, localFiles(settings.data, head.stream));
}

export async function protectedPaths(settings: Settings, runOrFile: string): Promise<ProtectedPaths> {
  const isElsewhere = isFileName(runOrFile) || settings.url !== undefined;
  return { source: isElsewhere ? runOrFile : await journalOf(settings), dataFolder: settings.data.path };
}
