import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { FactOf } from '../model/facts.js';
import type { CommitRequest } from '../model/plan-branch.js';
import { isOutputPending } from '../model/plan-state.js';
import type { Run } from '../model/state.js';
import { statusOfTasks } from './outcome.js';

/** Stricter than git, so that the name needs no quotes in a command. */
export function isBranchName(name: string): boolean {
  const isPart = (part: string) => /^\w[\w.-]*$/.test(part) && !/\.\.|\.$|\.lock$/.test(part);
  return name.length <= 200 && name.split('/').every(isPart) && !/^(HEAD$|refs\/)/.test(name);
}

export function haveTasksEnded(run: Run): boolean {
  return run.sessions.every(({ task }) => !task || (task.outcome !== null && !isOutputPending(task, run)));
}

/** The commit that the runner has yet to make. Only completed work gets the name that the plan asks for. */
export function pendingCommit(run: Run): CommitRequest | undefined {
  const { id, plan, hosting } = run;
  if (!plan?.delivery || !plan.isolation || plan.base === null || plan.committed || !hosting) return undefined;
  if (!haveTasksEnded(run)) return undefined;
  const isComplete = statusOfTasks(run) === 'completed';
  const words = plan.name.toLowerCase().match(/\w+/g) ?? [];
  const own = [...words, id, ...(isComplete ? [] : ['unfinished'])].join('-');
  const asked = isComplete && plan.delivery.branch !== null ? [plan.delivery.branch] : [];
  const title = `${isComplete ? 'Result' : 'Unfinished work'} of the plan ${plan.name}`;
  return {
    ...plan.isolation,
    base: plan.base,
    // A branch named `belay` rules out all names under `belay/`.
    names: [...asked, `belay/${own}`, `belay-${own}`],
    message: [title, plan.description.trim(), `Belay-Run: ${id}`].filter(Boolean).join('\n\n'),
  };
}

export function recordCommit(draft: DecisionDraft, { branch, problem }: FactOf<'WorkCommitted'>, fact: number): void {
  if (pendingCommit(draft.run)) draft.add({ type: 'WorkCommitted', data: { branch, problem, fact } });
}
