import { systemEntropy } from '#contracts/system';
import { Worktrees } from '../../../../runner/src/plans/worktrees.js';
import type { DataFolder } from '../../data-folder.js';

/** The runner's own worktrees, for a command that needs no server. */
export function worktreesOf(data: DataFolder): Pick<Worktrees, 'removeIfUntouched'> {
  return new Worktrees(data.worktreesFolder, systemEntropy);
}
