import type { TimingConflict } from '../../run/model/plan.js';
import { taskReasonInWords } from '../../reasons.js';
import { branchWarningOf } from './describe-branch.js';
import type { PlanView } from './plan-view.js';

export function conflictInWords({ name, claimedMs, printedMs, command }: TimingConflict): string {
  const seconds = (ms: number) => `${Number((ms / 1000).toPrecision(6))} s`;
  const source = command === null ? 'its commands' : `\`${command}\``;
  return `${name} took ${seconds(claimedMs)}, but ${source} printed ${printedMs.map(seconds).join(', ')}`;
}

/** What a reader should know before trusting a plan's result. A view from release 0.1.0 has no conflicts. */
export function doubtsAbout(plan: PlanView): string[] {
  const { tasks, status, adjusted } = plan;
  const verifier = status === 'not_finished' ? undefined : tasks.find(({ added }) => added === 'verifier');
  const hasFailed = verifier !== undefined && verifier.status !== 'succeeded';
  const why = hasFailed ? `${verifier.id}: ${taskReasonInWords(verifier)}` : adjusted?.verifierLeftOut;
  return [
    ...[branchWarningOf(plan) ?? []].flat(),
    ...tasks.flatMap(({ id, conflicts = [] }) =>
      conflicts.map((each) => `Task ${id} says that ${conflictInWords(each)}.`),
    ),
    ...(why === undefined ? [] : [`The result is not independently verified (${why}).`]),
  ];
}
