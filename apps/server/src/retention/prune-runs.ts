import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { localUser, noteCustody } from '#archive/custody';
import { decodeEvent, isTooNew } from '#domain/run/model/envelope';
import type { PlanRecord } from '#domain/run/model/plan';
import { JournalDamaged, type JournalReader, readVerified } from '#journal';
import { openJournal } from '#journal/open';
import type { DataFolder } from '#platform/data-folder';
import { indexFileOf } from '../journal/index-file-of.js';
import { openIndex } from '../offline/run-index.js';
import { planOf, pruneWorktrees } from './prune-worktrees.js';

export interface PruneOptions {
  readonly data: DataFolder;
  readonly journal: string;
  readonly olderThanMs: number;
  readonly dryRun: boolean;
}

export type PruneStep =
  | { readonly pruned: { readonly runId: string; readonly lastEventAt: string; readonly events: number } }
  | { readonly skipped: string; readonly error: unknown }
  | { readonly keptWorktree: string; readonly why: string };

/** Removes whole runs that have ended and whose last event is older than the limit, with their files. */
export async function* pruneRuns(reader: JournalReader, options: PruneOptions): AsyncGenerator<PruneStep> {
  const { data, olderThanMs, dryRun } = options;
  const journal = dryRun ? undefined : await openJournal(options.journal);
  const before = Date.now() - olderThanMs;
  const plansByWorktree = new Map<string, PlanRecord>();
  for await (const { stream: runId, seq } of reader.closedStreams()) {
    try {
      const [last] = (await reader.read(runId, seq, 1)).map(decodeEvent);
      if (!last) throw new JournalDamaged('journal_gap', runId, Math.max(1, seq));
      if (!(Date.parse(last.at) < before)) continue;
      await refuseIfTooNew(reader, runId);
      if (journal) {
        // A run whose first event is damaged is pruned too, and only its worktree stays.
        const plan = await planOf(reader, runId).catch(() => undefined);
        noteCustody(data, { action: 'pruned', runId, by: localUser(), head: { seq, hash: last.hash } });
        // The journal goes first. Files that a crash then leaves behind belong to no run, and break none.
        if ((await journal.remove(runId)) !== 'removed') continue;
        for (const file of filesOf(data, basename(runId))) await rm(file, { recursive: true, force: true });
        if (plan?.isolation) plansByWorktree.set(plan.isolation.tree, plan);
      }
      yield { pruned: { runId, lastEventAt: last.at, events: seq } };
    } catch (error) {
      yield { skipped: runId, error };
    }
  }
  await journal?.close();
  if (journal && existsSync(indexFileOf(data, options.journal)))
    await (await openIndex(data, options.journal, reader)).sweep();
  if (plansByWorktree.size > 0) yield* pruneWorktrees(data, reader, plansByWorktree.values());
}

function filesOf(data: DataFolder, runId: string): string[] {
  const folders = [data.recordingsFolder, data.patchesFolder, data.plansFolder];
  return [...folders.map((folder) => join(folder, runId)), data.ledgerFile(runId)];
}

/** A newer Belay's run may own files that this one would leave behind. Damage is no reason to keep a run. */
async function refuseIfTooNew(reader: JournalReader, runId: string): Promise<void> {
  try {
    for await (const page of readVerified(reader, runId)) page.forEach(decodeEvent);
  } catch (error) {
    if (isTooNew(error)) throw error;
  }
}
