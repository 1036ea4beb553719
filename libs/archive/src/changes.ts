import { hash } from 'node:crypto';
import type { ChangedFile, Patch } from '#domain/changes/patch';
import { SnapshotIndex, type SnapshotRange } from '#domain/projections/snapshot-index';
import { type Archive, foldArchive, type RunFiles } from './archive.js';

export const PATCH_PROBLEMS = { patch_missing: 'is missing', patch_changed: 'does not match its hash in the journal' };
export type PatchProblem = keyof typeof PATCH_PROBLEMS;

export interface TreeChanges extends Omit<SnapshotRange, 'patch'> {
  readonly files: readonly ChangedFile[];
  /** Why its files cannot be listed. */
  readonly problem?: PatchProblem;
}

export interface RunChanges {
  readonly runId: string;
  /** Empty if the run has no snapshot. */
  readonly trees: readonly TreeChanges[];
  /** What a reader should know: who else was at work, and what may be missing. */
  readonly notes: readonly string[];
}

/** What changed in the repositories that a run's agents worked in, up to the latest snapshot of each. */
export async function changesOf(archive: Archive): Promise<RunChanges> {
  const index = new SnapshotIndex();
  await foldArchive(archive, [index]);
  const { notes } = index;
  const trees: TreeChanges[] = [];
  for (const { patch: stored, ...range } of index.ranges) {
    const bytes = stored && (await checkedPatch(archive, stored.sha256));
    if (typeof bytes === 'string') {
      notes.push(`The patch of ${range.root} ${PATCH_PROBLEMS[bytes]}.`);
      trees.push({ ...range, files: [], problem: bytes });
      continue;
    }
    const { files = [], unlisted = 0 } = bytes ? (JSON.parse(bytes.toString()) as Patch) : {};
    if (unlisted > 0)
      notes.push(`Only ${files.length} files of ${range.root} are listed, and ${unlisted} more changed.`);
    trees.push({ ...range, files });
  }
  return { runId: archive.runId, trees, notes };
}

export async function checkedPatch(files: Pick<RunFiles, 'patch'>, sha256: string): Promise<Buffer | PatchProblem> {
  const bytes = await files.patch(sha256);
  if (!bytes) return 'patch_missing';
  return hash('sha256', bytes) === sha256 ? bytes : 'patch_changed';
}
