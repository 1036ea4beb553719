import { serviceLog } from '#platform/log';
import type { JournalReader } from '#journal';
import { Projector } from '../../../projector/src/offline.js';

/** The projector's own logic on a journal, with no server and no Nest. */
export function offlineProjector(journal: JournalReader): Projector {
  return new Projector(journal, serviceLog('belay'));
}
