import { Failure } from '#platform/failure';
import type { StoreLocation } from '../../../../server/src/index.js';
import { noteCopy } from '../../client/archive/note-copy.js';
import { journalOf } from '../../client/journal.js';
import { serverPart } from '../../client/server-part.js';
import type { Settings } from '../../client/settings.js';
import { printResult, printNotice } from '../../output/print.js';
import { reportWritten, writeWhole } from '../../output/whole-file.js';

/** Resolves to whether no run was damaged. */
export async function backup(settings: Settings, file: string, { prefix }: { prefix: string }): Promise<boolean> {
  const location = await locationOf(settings, prefix);
  const { lines, totals } = await (await serverPart('backup')).takeBackup(location, printNotice);
  const target = await writeWhole(file, lines, { source: location.journal, dataFolder: settings.data.path });
  noteCopy(settings, file, { action: 'backed_up' });
  reportWritten(target, settings.json, { file: target.name, ...totals }, `Wrote ${target.name}. ${inWords(totals)}`);
  return totals.damaged === 0;
}

export async function restore(settings: Settings, file: string, { prefix }: { prefix: string }): Promise<void> {
  const location = await locationOf(settings, prefix);
  const totals = await (await serverPart('restore')).restoreBackup(file, location, printNotice);
  printResult(settings.json, { file, ...totals }, `Restored ${file}. ${inWords(totals)}`);
  if (totals.live > 0)
    printNotice(
      'A live run that went on after this backup was taken will be ended, and its agents stopped, once a supervisor starts.',
    );
}

async function locationOf(settings: Settings, prefix: string): Promise<StoreLocation> {
  const { data, nats, url } = settings;
  if (url === undefined) return { data, journal: await journalOf(settings), nats, prefix };
  throw new Failure(
    'usage',
    'This command opens the journal itself, and asks no server. Leave out --url, and unset BELAY_URL.',
  );
}

function inWords({ runs, live, events }: Record<'runs' | 'live' | 'events', number>): string {
  return `Runs: ${runs}, of which live: ${live}. Events: ${events}.`;
}
