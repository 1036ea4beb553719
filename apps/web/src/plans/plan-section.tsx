import { doubtsAbout } from '#domain/projections/views/describe-checks';
import { limitsInWords, workInWords } from '#domain/projections/views/describe-usage';
import { roundsInWords } from '#domain/projections/views/describe-task';
import type { PlanView, TaskView } from '#domain/projections/views/plan-view';
import type { RunView } from '#domain/projections/views/views';
import { taskReasonInWords } from '#domain/reasons';
import { Loaded } from '../page/page.js';
import { useMayAct, useMe } from '../server/live.js';
import { useCommand } from '../server/use-command.js';
import { useFetched } from '../server/use-fetched.js';
import { pluralize, duration } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { OnceButton } from '../ui/once-button.js';
import { Note } from '../ui/note.js';
import { hrefs } from '../ui/routes.js';
import { Section } from '../ui/section.js';
import { PlanBranch } from './plan-branch.js';
import { PlanGraph } from './plan-graph.js';
import { TaskResults } from './task-results.js';

export function PlanSection({ run: { runId, seq, status, plan } }: { run: RunView }) {
  const fetched = useFetched('/api/runs/{run}/plan', { run: runId }, seq);
  const seesTerminals = useMe()?.seesTerminals;
  const pause = status === 'live' && <Pause runId={runId} paused={plan?.paused ?? false} />;
  return (
    <Section title={`Plan ${plan?.name ?? ''}`} aside={pause}>
      <Loaded from={fetched}>
        {(view) => (
          <>
            {doubtsAbout(view).map((doubt) => (
              <Note key={doubt} tone="warn">
                {doubt}
              </Note>
            ))}
            <PlanGraph
              label={status === 'ended' ? 'Tasks as they ended' : 'Tasks now'}
              tasks={view.tasks.map((task) => ({
                ...task,
                detail:
                  [...roundsInWords(task), taskReasonInWords(task)].filter(Boolean).join(', ') ||
                  (task.status === 'succeeded' ? duration(task.durationMs) : ''),
                work: workInWords(task).join(' · '),
                link: seesTerminals ? linkTo(task, runId) : undefined,
              }))}
            />
            <p className="muted small">{detailsOf(view).join(' · ')}</p>
            <PlanBranch plan={view} />
            {seesTerminals && <TaskResults plan={view} />}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function linkTo({ id: agentId, status, attempts }: TaskView, runId: string) {
  if (status === 'running' || status === 'waiting') return { text: 'Terminal', href: hrefs.agent({ runId, agentId }) };
  return attempts > 0 ? { text: 'Output', href: hrefs.moment(runId, { agentId }) } : undefined;
}

function detailsOf({ paused, budget, criticalPath, elapsedMs, isolation, resumes, outputs }: PlanView): string[] {
  return [
    paused && 'Paused: no new task starts, and running ones carry on',
    pluralize(budget.workers, 'worker'),
    limitsInWords(budget) && `limit: ${limitsInWords(budget)}`,
    resumes && `resumes run ${resumes}`,
    elapsedMs !== null && criticalPath.length > 0 && `critical path ${criticalPath.join(' → ')}`,
    isolation?.tree && `worktree ${isolation.tree}`,
    outputs && `whole outputs in ${outputs}`,
  ].filter((detail): detail is string => Boolean(detail));
}

function Pause({ runId, paused }: { runId: string; paused: boolean }) {
  const { locked, send } = useCommand();
  if (!useMayAct()) return null;
  const verb = paused ? 'Unpause' : 'Pause';
  const path = paused ? '/api/runs/{run}/unpause' : '/api/runs/{run}/pause';
  return (
    <OnceButton disabled={locked} onPress={() => send(`${verb} the plan`, path, { run: runId })}>
      <Icon name={paused ? 'play' : 'pause'} /> {verb} plan
    </OnceButton>
  );
}
