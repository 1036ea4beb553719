import { serviceLog } from '#contracts/system';
import { SqliteJournal } from '#journal/sqlite-journal';
import { Projector } from '../../../projector/src/projector.js';

/** The projector's own logic on a journal file, with no server and no Nest. */
export function offlineProjector(journalFile: string): Projector {
  return new Projector(SqliteJournal.openReadOnly(journalFile), serviceLog('belay'));
}
