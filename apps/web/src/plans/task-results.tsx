import { askedModelInWords, roundsInWords } from '#domain/projections/views/describe-task';
import type { PlanView } from '#domain/projections/views/plan-view';
import { taskReasonInWords } from '#domain/reasons';
import { useFetched } from '../server/use-fetched.js';
import { Badge } from '../ui/note.js';
import { Section } from '../ui/section.js';

/** Each task's verdict, rounds and last words. Only for those who may see terminals. */
export function TaskResults({ plan: { runId, tasks } }: { plan: PlanView }) {
  const kept = tasks.map(({ round, hasOutput }) => `${round} ${hasOutput}`).join();
  const { value = [] } = useFetched('/api/runs/{run}/plan/last-words', { run: runId }, kept);
  const results = tasks.flatMap((task) => {
    const lines = task.hasOutput ? value.find(({ taskId }) => taskId === task.id)?.lines : undefined;
    return lines ? [{ task, lines }] : [];
  });
  if (results.length === 0) return null;
  return (
    <Section title="Last words">
      <ul className="panel task-results" aria-label="Last words">
        {results.map(({ task, lines }) => (
          <li key={task.id}>
            <strong>{task.id}</strong>{' '}
            {task.verdict && <Badge tone={task.verdict === 'approved' ? 'good' : 'bad'}>{task.verdict}</Badge>}{' '}
            <span className="muted small">
              {[!task.verdict && taskReasonInWords(task), ...roundsInWords(task), ...askedModelInWords(task)]
                .filter(Boolean)
                .join(', ')}
            </span>
            <pre>{lines.join('\n')}</pre>
          </li>
        ))}
      </ul>
    </Section>
  );
}
