// The runner and the gateway have no access to the journal. These two checks are the only ones that the server makes
// in their processes. Each opens the journal read-only, reads no event, and closes it again.
import { existsSync } from 'node:fs';
import type { InfrastructureReport } from '#contracts/messages/health';
import { inspectJournal, openJournalReader } from '#journal/open';
import { describeError } from '#platform/errors';

/**
 * The runs that have not ended, so that retention spares the recordings of other servers that share the data folder.
 * Only a journal that is a file is read, since a runner's NATS user may not read a cluster's.
 */
export async function liveRunsIn(journal: string): Promise<string[]> {
  if (!existsSync(journal)) return [];
  const reader = await openJournalReader(journal);
  return (await reader.openStreams().finally(() => reader.close())).map(({ stream }) => stream);
}

/** How durably the journal is stored. The gateway gives this to `belay doctor`, even while no supervisor is up. */
export function journalReport(journal: string): Promise<InfrastructureReport['journal']> {
  return inspectJournal(journal).catch((error: unknown) => ({ problem: describeError(error) }));
}
