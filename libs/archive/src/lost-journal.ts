import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { RUN_ID } from '#domain/ids';
import { type JournalReader, JournalRefused } from '#journal';
import type { DataFolder } from '#platform/data-folder';
import { ignoringErrors } from '#platform/errors';
import { custodyEntries } from './custody.js';
import { lastSeqInLedger } from './ledger-entries.js';
import { localFiles } from './local-files.js';

// A journal that was deleted or emptied looks like one that has yet to be created. Only the files that its runs left
// in the data folder tell the two apart.

/** Notes that the folder's runs go to this journal, so that choosing another is not taken for the loss of this one. */
export function noteJournalInUse(data: DataFolder, where: string): void {
  // A full disk must not keep a server from starting, and the next start tries again.
  ignoringErrors(() => {
    mkdirSync(notesFolder(data), { recursive: true, mode: 0o700 });
    writeFileSync(noteOf(data, where), '', { mode: 0o600 });
  });
}

/** The refusal to give should the journal not exist. Undefined unless the data folder shows that it once did. */
export function refusalIfMissing(data: DataFolder, where: string): JournalRefused | undefined {
  // Belay 0.1.0 left no notes.
  const wasUsed = existsSync(notesFolder(data))
    ? existsSync(noteOf(data, where))
    : where === data.journalFile || existsSync(where);
  const left = [data.ledgersFolder, data.recordingsFolder].filter((folder) => namesIn(folder).length > 0);
  if (!wasUsed || left.length === 0) return undefined;
  return new JournalRefused(
    'journal_lost',
    `The journal ${isAbsolute(where) ? where : 'on the server'} is empty or missing, but ${data.path} has files ` +
      'of its runs. Put it back, or use `belay restore` with a backup. To go on without those runs, move ' +
      `${left.join(' and ')} away, or choose another folder with --data.`,
  );
}

/** The runs that left a recording or a delivery in the data folder, and that the journal lacks though nobody pruned them. */
export async function missingRuns(data: DataFolder, where: string, journal: JournalReader): Promise<string[]> {
  // Where several journals have been used, a run's files do not say which is theirs.
  if (namesIn(notesFolder(data)).length !== 1 || !existsSync(noteOf(data, where))) return [];
  const recorded = new Set(namesIn(data.recordingsFolder));
  const named = new Set([...recorded, ...namesIn(data.ledgersFolder).map((name) => basename(name, '.jsonl'))]);
  const missing = [];
  for (const runId of [...named].filter((name) => RUN_ID.test(name))) {
    if ((await journal.findStreams(runId, 1)).length > 0) continue;
    // A launch that failed before its first event leaves a ledger too.
    if (recorded.has(runId) || (await lastSeqInLedger(localFiles(data, runId))) > 0) missing.push(runId);
  }
  const pruned = new Set(custodyEntries(data).flatMap((entry) => (entry.action === 'pruned' ? entry.runId : [])));
  return missing.filter((runId) => !pruned.has(runId));
}

function namesIn(folder: string): string[] {
  return ignoringErrors(() => readdirSync(folder)) ?? [];
}

function notesFolder(data: DataFolder): string {
  return data.serverFile('journals');
}

/** Named by a hash, since a URL may hold a password. The folder's own journal keeps its name if the folder is moved. */
function noteOf(data: DataFolder, where: string): string {
  return join(notesFolder(data), where === data.journalFile ? 'own' : hash('sha256', where));
}
