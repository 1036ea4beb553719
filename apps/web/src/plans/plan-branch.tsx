import { branchAdviceOf, commitInWords, diffstatOf } from '#domain/projections/views/describe-branch';
import type { PlanView } from '#domain/projections/views/plan-view';

export function PlanBranch({ plan }: { plan: PlanView }) {
  const { committed } = plan;
  if (!committed) return null;
  return (
    <div className="panel task-results" role="group" aria-label="Branch">
      <strong>{commitInWords(committed)}</strong>
      {committed.branch && <pre>{[...diffstatOf(committed), ...branchAdviceOf(plan)].join('\n')}</pre>}
    </div>
  );
}
