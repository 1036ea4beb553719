import type { TaskView } from '#domain/projections/views/plan-view';
import { Badge, type Tone } from '../ui/note.js';
import { layOut, type Linked, NODE } from './layout.js';

const LOOKS: Readonly<Record<TaskView['status'], readonly [string, Tone]>> = {
  queued: ['queued', 'plain'],
  running: ['running', 'plain'],
  waiting: ['needs a person', 'warn'],
  succeeded: ['succeeded', 'good'],
  failed: ['failed', 'bad'],
  cancelled: ['cancelled', 'plain'],
  dependency_failed: ['skipped', 'plain'],
  budget_exhausted: ['skipped', 'plain'],
};

export interface GraphTask extends Linked {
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
                <Badge tone={LOOKS[status][1]}>{LOOKS[status][0]}</Badge>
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
