import { decodeEvent } from '#domain/run/model/envelope';
import type { PlanRecord } from '#domain/run/model/plan';
import type { JournalReader } from '#journal';
import type { DataFolder } from '#platform/data-folder';
import { systemEntropy } from '#platform/system';
import { loadWorktrees } from '../../../runner/src/offline.js';

export async function planOf(reader: JournalReader, runId: string): Promise<PlanRecord | undefined> {
  const [first] = (await reader.read(runId, 1, 1)).map(decodeEvent);
  return first?.type === 'RunStarted' ? first.data.plan : undefined;
}

/** Removes the worktrees of pruned plans. One that holds work, or that a remaining run has used, is kept and yielded. */
export async function* pruneWorktrees(
  data: DataFolder,
  reader: JournalReader,
  plans: Iterable<PlanRecord>,
): AsyncGenerator<{ keptWorktree: string; why: string }> {
  const runs = await runsByWorktree(reader).catch(() => undefined);
  const { Worktrees } = await loadWorktrees();
  const worktrees = new Worktrees(data.worktreesFolder, systemEntropy);
  for (const { isolation, base } of plans) {
    if (!isolation) continue;
    const runId = runs?.get(isolation.tree);
    const inUse = runs ? runId && `run ${runId} uses it` : 'a run that cannot be read may use it';
    const why = inUse ?? (await worktrees.removeIfUntouched(isolation, base ?? ''));
    if (why !== undefined) yield { keptWorktree: isolation.tree, why };
  }
}

async function runsByWorktree(reader: JournalReader): Promise<Map<string, string>> {
  const runIds = (await reader.openStreams()).map(({ stream }) => stream);
  for await (const { stream } of reader.closedStreams()) runIds.push(stream);
  const runs = new Map<string, string>();
  for (const runId of runIds) {
    const tree = (await planOf(reader, runId))?.isolation?.tree;
    if (tree !== undefined) runs.set(tree, runId);
  }
  return runs;
}
