import { systemEntropy } from '#platform/system';
import { Worktrees } from '../../../runner/src/offline.js';
import type { DataFolder } from '#platform/data-folder';

/** The runner's own worktrees, for a command that needs no server. */
export function worktreesOf(data: DataFolder): Pick<Worktrees, 'removeIfUntouched'> {
  return new Worktrees(data.worktreesFolder, systemEntropy);
}
