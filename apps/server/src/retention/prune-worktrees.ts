import type { PlanRecord } from '#domain/run/model/plan';
import { decodeEvent } from '#domain/run/model/envelope';
import type { JournalReader } from '#journal';
import type { DataFolder } from '#platform/data-folder';
import { worktreesOf } from '../offline/worktrees.js';
import { tell } from '../../../cli/src/output/print.js';

export async function planOf(reader: JournalReader, runId: string): Promise<PlanRecord | undefined> {
  const [first] = (await reader.read(runId, 1, 1)).map(decodeEvent);
  return first?.type === 'RunStarted' ? first.data.plan : undefined;
}

/** Removes the worktrees of plans that were pruned, but for those that hold work or that a remaining run has used. */
export async function pruneTrees(
  data: DataFolder,
  reader: JournalReader,
  plans: ReadonlyMap<string, PlanRecord>,
): Promise<void> {
  const users = await usersOfTrees(reader).catch(() => undefined);
  const worktrees = worktreesOf(data);
  for (const { isolation, base } of plans.values()) {
    if (!isolation) continue;
    const user = users?.get(isolation.tree);
    const inUse = users ? user && `run ${user} uses it` : 'a run that cannot be read may use it';
    const why = inUse ?? (await worktrees.removeIfUntouched(isolation, base ?? ''));
    if (why !== undefined) tell(`The worktree ${isolation.tree} is kept, since ${why}.`);
  }
}

async function usersOfTrees(reader: JournalReader): Promise<Map<string, string>> {
  const runIds = (await reader.openStreams()).map(({ stream }) => stream);
  for await (const { stream } of reader.closedStreams()) runIds.push(stream);
  const users = new Map<string, string>();
  for (const runId of runIds) {
    const tree = (await planOf(reader, runId))?.isolation?.tree;
    if (tree !== undefined) users.set(tree, runId);
  }
  return users;
}
