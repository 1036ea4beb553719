import { noteJournalInUse, refusalIfMissing } from '#archive/lost-journal';
import type { Journal } from '#journal';
import { openJournal, openJournalReader } from '#journal/open';
import type { DataFolder } from '#platform/data-folder';
import { errorCode } from '#platform/errors';

/** Creates the journal if there is none, but never in place of one that was lost. `url` is how `where` is reached. */
export async function openForSupervisor(data: DataFolder, where: string, url: string): Promise<Journal> {
  const lost = refusalIfMissing(data, where);
  if (lost) {
    const reader = await openJournalReader(url).catch((error: unknown) => {
      throw errorCode(error) === 'journal_missing' ? lost : error;
    });
    await reader.close();
  }
  const journal = await openJournal(url);
  noteJournalInUse(data, where);
  return journal;
}
