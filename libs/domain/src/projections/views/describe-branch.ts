import type { CommitResult, FileChange } from '../../run/model/plan-branch.js';
import { lacksBranch } from '../../run/model/plan-state.js';
import type { PlanView } from './plan-view.js';

export function commitInWords({ branch, problem }: CommitResult): string {
  if (problem !== null) return `No branch could be made: ${problem}`;
  if (!branch) return 'Nothing was changed, so there is no branch.';
  const { name, files, added, removed } = branch;
  return `Branch ${name}: ${files} file${files === 1 ? '' : 's'} changed, +${added} -${removed}`;
}

/** A line for each file that the journal lists. */
export function diffstatOf({ branch }: CommitResult): string[] {
  const { changes = [], files = 0 } = branch ?? {};
  const counts = ({ added, removed }: FileChange) => (added === null ? 'binary' : `+${added} -${removed ?? 0}`);
  const width = Math.max(0, ...changes.map((change) => counts(change).length));
  const lines = changes.map((change) => `${counts(change).padEnd(width)}  ${change.path}`);
  return files > changes.length ? [...lines, `… and ${files - changes.length} more`] : lines;
}

/** What to do with the branch. Work that failed, or that a review rejected, is not offered for merging. */
export function branchAdviceOf({ committed, status, base }: PlanView): string[] {
  const name = committed?.branch?.name;
  if (name === undefined || status === 'not_finished') return [];
  if (status !== 'completed') return [`It is unfinished. Read it: git diff ${base?.slice(0, 12) ?? ''} ${name}`];
  return [`Merge it: git merge ${name}`];
}

/** Why the work is not where its reader would look for it. */
export function branchWarningOf(plan: PlanView): string | undefined {
  const { runId, status, committed, delivery } = plan;
  if (status === 'not_finished') return undefined;
  if (lacksBranch(plan))
    return `The work is only in the worktree, since ${committed ? 'no branch could be made' : 'the runner was lost'}. \`belay plan resume ${runId}\` tries again.`;
  const [asked, name] = [delivery?.branch, committed?.branch?.name];
  const isElsewhere = status === 'completed' && asked && name && asked !== name;
  return isElsewhere ? `The name ${asked} was taken, so the work is on the branch ${name}.` : undefined;
}
