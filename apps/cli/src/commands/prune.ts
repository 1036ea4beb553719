import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { decodeEvent } from '#domain/run/envelope';
import { openJournal } from '#journal/open';
import { journalOf, openReader } from '../client/journal.js';
import { Failure } from '../output/failure.js';
import { printResult, tell } from '../output/print.js';
import type { Settings } from '../settings.js';

/** Removes whole runs that have ended and whose last event is older than this. */
export async function prune(settings: Settings, olderThanMs: number, dryRun: boolean): Promise<void> {
  const { data, json, url } = settings;
  if (url !== undefined) throw new Failure('usage', 'Prune on the server itself: this command takes no --url.');
  const reader = await openReader(settings);
  const journal = dryRun ? undefined : await openJournal(await journalOf(settings));
  const before = Date.now() - olderThanMs;
  let count = 0;
  for await (const { stream: runId, seq } of reader.closedStreams()) {
    const [last] = (await reader.read(runId, seq, 1)).map(decodeEvent);
    if (!last || !(Date.parse(last.at) < before)) continue;
    // The journal goes first. Files that a crash then leaves behind belong to no run, and break none.
    if (journal && (await journal.remove(runId)) !== 'removed') continue;
    const files = journal ? [join(data.recordingsFolder, basename(runId)), data.ledgerFile(basename(runId))] : [];
    for (const file of files) await rm(file, { recursive: true, force: true });
    printResult(
      json,
      { runId, lastEventAt: last.at, events: seq, removed: !dryRun },
      `${runId}  ${last.at}  ${seq} events`,
    );
    count++;
  }
  await journal?.close();
  tell(`${dryRun ? 'Would remove' : 'Removed'} ${count} run${count === 1 ? '' : 's'}.`);
}
