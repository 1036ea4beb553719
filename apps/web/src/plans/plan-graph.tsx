import { useLayoutEffect, useRef, useState } from 'react';
import type { TaskView } from '#domain/projections/views/plan-view';
import { taskStatusInWords } from '#domain/reasons';
import { Badge, type Tone } from '../ui/note.js';
import { layOut, type GraphNode, NODE } from './layout.js';

const TONES: Partial<Record<TaskView['status'], Tone>> = { waiting: 'warn', succeeded: 'good', failed: 'bad' };

interface GraphTask extends GraphNode {
  readonly status: TaskView['status'];
  readonly detail: string;
  /** Its model, calls and spend. */
  readonly work?: string;
  readonly link?: { readonly text: string; readonly href: string } | undefined;
}

export function PlanGraph({ label, tasks }: { label: string; tasks: readonly GraphTask[] }) {
  const list = useRef<HTMLOListElement>(null);
  const [heights, setHeights] = useState<number[]>([]);
  useLayoutEffect(() => {
    const nodes = [...(list.current?.querySelectorAll('li') ?? [])];
    const sizes = new ResizeObserver(() => setHeights(nodes.map(({ offsetHeight }) => offsetHeight)));
    for (const node of nodes) sizes.observe(node);
    return () => sizes.disconnect();
  }, [tasks.length]);
  const { width, height, places, edges } = layOut(tasks, heights);
  const succeeded = new Set(tasks.filter(({ status }) => status === 'succeeded').map(({ id }) => id));
  return (
    <figure className="panel graph-box">
      <figcaption className="muted small">{label}</figcaption>
      <div className="graph" role="group" aria-label={label} tabIndex={0}>
        <div style={{ width, height }}>
          <svg width={width} height={height} aria-hidden="true">
            {edges.map(({ from, to, path }) => (
              <path key={`${from} ${to}`} d={path} className={succeeded.has(from) ? 'met' : undefined} />
            ))}
          </svg>
          <ol ref={list}>
            {tasks.map(({ id, dependsOn, status, detail, work, link }) => (
              <li
                key={id}
                data-status={status}
                style={{ width: NODE.width, minHeight: NODE.height, left: places.get(id)?.x, top: places.get(id)?.y }}
              >
                <strong>{id}</strong>
                <div>
                  <Badge tone={TONES[status]}>{taskStatusInWords(status)}</Badge>
                  {link && (
                    <a className="small" href={link.href} aria-label={`${link.text} of ${id}`}>
                      {link.text}
                    </a>
                  )}
                </div>
                {detail && <span className="muted small">{detail}</span>}
                {work && <span className="muted small">{work}</span>}
                {dependsOn.length > 0 && <span className="after muted small">after {dependsOn.join(', ')}</span>}
              </li>
            ))}
          </ol>
        </div>
      </div>
    </figure>
  );
}
