import { resolve } from 'node:path';
import { type BackedUp, type Exported, localUser, noteCustody } from '#archive/custody';
import { describeError } from '#platform/errors';
import { printNotice } from '../../output/print.js';
import type { Settings } from '../settings.js';
import { isFileName } from './open-archive.js';

/** A server records its own exports, and a copy of an export takes nothing out of the journal. */
export function noteExport(settings: Settings, runOrFile: string, runId: string, file: string): void {
  if (settings.url === undefined && !isFileName(runOrFile)) noteCopy(settings, file, { action: 'exported', runId });
}

/** A failure only warns: whoever can read the journal can copy it anyway, and a full disk is a reason to. */
export function noteCopy(
  { data }: Settings,
  file: string,
  what: Omit<Exported, 'by' | 'to'> | Pick<BackedUp, 'action'>,
): void {
  try {
    noteCustody(data, { ...what, by: localUser(), to: file === '-' ? 'stdout' : resolve(file) });
  } catch (error) {
    printNotice(describeError(error));
  }
}
