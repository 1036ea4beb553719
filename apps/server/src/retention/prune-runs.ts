import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { PlanRecord } from '#domain/run/model/plan';
import { decodeEvent, isTooNew } from '#domain/run/model/envelope';
import { JournalDamaged, type JournalReader, readVerified } from '#journal';
import { openJournal } from '#journal/open';
import { tellSkipped } from '../../../cli/src/output/skipped-run.js';
import { journalOf, openReader } from '../../../cli/src/client/journal.js';
import { Failure } from '#platform/failure';
import { printResult, tell } from '../../../cli/src/output/print.js';
import { planOf, pruneTrees } from './prune-worktrees.js';
import type { Settings } from '../../../cli/src/client/settings.js';

/** Removes whole runs that have ended and whose last event is older than this. Resolves to whether none was skipped. */
export async function prune(settings: Settings, olderThanMs: number, dryRun: boolean): Promise<boolean> {
  const { data, json, url } = settings;
  if (url !== undefined) throw new Failure('usage', 'Prune on the server itself: this command takes no --url.');
  const reader = await openReader(settings);
  const journal = dryRun ? undefined : await openJournal(await journalOf(settings));
  const before = Date.now() - olderThanMs;
  const trees = new Map<string, PlanRecord>();
  let [count, ok] = [0, true];
  for await (const { stream: runId, seq } of reader.closedStreams()) {
    try {
      const [last] = (await reader.read(runId, seq, 1)).map(decodeEvent);
      if (!last) throw new JournalDamaged('journal_gap', runId, Math.max(1, seq));
      if (!(Date.parse(last.at) < before)) continue;
      await refuseIfTooNew(reader, runId);
      const plan = await planOf(reader, runId).catch(() => undefined);
      // The journal goes first. Files that a crash then leaves behind belong to no run, and break none.
      if (journal && (await journal.remove(runId)) !== 'removed') continue;
      const files = journal
        ? [
            join(data.recordingsFolder, basename(runId)),
            join(data.plansFolder, basename(runId)),
            data.ledgerFile(basename(runId)),
          ]
        : [];
      for (const file of files) await rm(file, { recursive: true, force: true });
      if (journal && plan?.isolation) trees.set(plan.isolation.tree, plan);
      printResult(
        json,
        { runId, lastEventAt: last.at, events: seq, removed: !dryRun },
        `${runId}  ${last.at}  ${seq} events`,
      );
      count++;
    } catch (error) {
      tellSkipped(runId, error);
      ok = false;
    }
  }
  await journal?.close();
  if (trees.size > 0) await pruneTrees(data, reader, trees);
  tell(`${dryRun ? 'Would remove' : 'Removed'} ${count} run${count === 1 ? '' : 's'}.`);
  return ok;
}

/** A newer Belay's run may own files that this one would leave behind. Damage is no reason to keep a run. */
async function refuseIfTooNew(reader: JournalReader, runId: string): Promise<void> {
  try {
    for await (const page of readVerified(reader, runId)) page.forEach(decodeEvent);
  } catch (error) {
    if (isTooNew(error)) throw error;
  }
}
