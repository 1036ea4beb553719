import { taskReasonInWords } from '#domain/reasons';
import type { PlanView } from '#domain/projections/views/plan-view';
import type { RunView } from '#domain/projections/views/views';
import { paths } from '../ui/routes.js';
import { useMayAct, useMe } from '../server/live.js';
import { useCommand } from '../server/use-command.js';
import { useFetched } from '../server/use-fetched.js';
import { Icon } from '../ui/icon.js';
import { Loaded } from '../page/page.js';
import { counted, duration } from '../ui/format.js';
import { PlanGraph } from './plan-graph.js';

/** A plan as it stands now. */
export function PlanSection({ run: { runId, seq, status, plan } }: { run: RunView }) {
  const fetched = useFetched<PlanView>(`${paths.run(runId)}/plan`, seq);
  const linksToTerminals = useMe()?.seesTerminals && status !== 'ended';
  return (
    <section className="stack tight">
      <div className="row spread">
        <h2>Plan {plan?.name}</h2>
        {status === 'live' && <Pause runId={runId} paused={plan?.paused ?? false} />}
      </div>
      <Loaded from={fetched}>
        {(view) => (
          <>
            <PlanGraph
              label="Tasks"
              tasks={view.tasks.map((task) => ({
                ...task,
                detail: taskReasonInWords(task) || (task.status === 'succeeded' ? duration(task.durationMs) : ''),
                href:
                  linksToTerminals && task.attempts > 0 ? `#${paths.agent({ runId, agentId: task.id })}` : undefined,
              }))}
            />
            <p className="muted small">{factsOf(view).join(' · ')}</p>
          </>
        )}
      </Loaded>
    </section>
  );
}

function factsOf({ paused, budget, criticalPath, elapsedMs, isolation, resumes }: PlanView): string[] {
  return [
    paused && 'Paused: no new task starts, and running ones carry on',
    counted(budget.workers, 'worker'),
    resumes && `resumes run ${resumes}`,
    elapsedMs !== null && criticalPath.length > 0 && `critical path ${criticalPath.join(' → ')}`,
    isolation?.tree && `worktree ${isolation.tree}`,
  ].filter((fact): fact is string => Boolean(fact));
}

function Pause({ runId, paused }: { runId: string; paused: boolean }) {
  const { locked, send } = useCommand();
  if (!useMayAct()) return null;
  const verb = paused ? 'Unpause' : 'Pause';
  return (
    <button
      disabled={locked}
      onClick={() => void send(`${verb} the plan`, `${paths.run(runId)}/${verb.toLowerCase()}`)}
    >
      <Icon name={paused ? 'play' : 'pause'} /> {verb} plan
    </button>
  );
}
