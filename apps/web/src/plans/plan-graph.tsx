import type { TaskView } from '#domain/projections/views/plan-view';
import { taskStatusInWords } from '#domain/reasons';
import { Badge, type Tone } from '../ui/note.js';
import { layOut, type GraphNode, NODE } from './layout.js';

const TONES: Partial<Record<TaskView['status'], Tone>> = { waiting: 'warn', succeeded: 'good', failed: 'bad' };

interface GraphTask extends GraphNode {
  readonly status: TaskView['status'];
  readonly detail: string;
  readonly href?: string | undefined;
}

export function PlanGraph({ label, tasks }: { label: string; tasks: readonly GraphTask[] }) {
  const { width, height, places, edges } = layOut(tasks);
  const succeeded = new Set(tasks.filter(({ status }) => status === 'succeeded').map(({ id }) => id));
  return (
    <div className="panel graph" role="group" aria-label={label} tabIndex={0}>
      <div style={{ width, height }}>
        <svg width={width} height={height} aria-hidden="true">
          {edges.map(({ from, to, path }) => (
            <path key={`${from} ${to}`} d={path} className={succeeded.has(from) ? 'met' : undefined} />
          ))}
        </svg>
        <ol>
          {tasks.map(({ id, dependsOn, status, detail, href }) => (
            <li key={id} data-status={status} style={{ ...NODE, left: places.get(id)?.x, top: places.get(id)?.y }}>
              <strong className="one-line" title={id}>
                {href === undefined ? id : <a href={href}>{id}</a>}
              </strong>
              <div>
                <Badge tone={TONES[status]}>{taskStatusInWords(status)}</Badge>
                <span className="muted small one-line" title={detail}>
                  {detail}
                </span>
              </div>
              {dependsOn.length > 0 && <span className="unseen">after {dependsOn.join(', ')}</span>}
            </li>
          ))}
        </ol>
      </div>
    </div>
  );
}
