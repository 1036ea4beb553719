import type { JournalReader } from '#journal';
import { isJournalUrl } from '#journal/open';
import type { DataFolder } from '#platform/data-folder';
import { serviceLog } from '#platform/log';
import { loadRunIndex } from '../../../projector/src/offline.js';
import { indexFileOf } from '../journal/index-file-of.js';

/** The index that the data folder's servers keep, for a command to bring up to date and ask by itself. */
export async function openIndex(data: DataFolder, journal: string, reader: JournalReader) {
  const { RunIndex } = await loadRunIndex();
  const options = { file: indexFileOf(data, journal), isRemote: isJournalUrl(journal) };
  return new RunIndex(reader, options, serviceLog('belay'));
}
