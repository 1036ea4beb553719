import { memo, useEffect, useRef } from 'react';
import type { Step } from '#domain/projections/playback-steps';

/** A run may have a hundred thousand events, so only this many on each side of the current one are in the page. */
const ROWS_AROUND = 200;

interface TimelineProps {
  /** The events to list, each with its position on the scrubber. */
  rows: readonly { readonly index: number; readonly step: Step }[];
  current: number;
  startedAt: number;
  onChoose: (index: number) => void;
}

export function formatOffset(ms: number): string {
  const tenths = Math.max(0, Math.floor(ms / 100));
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, '0')}`;
}

export const Timeline = memo(function Timeline({ rows, current, startedAt, onChoose }: TimelineProps) {
  const list = useRef<HTMLOListElement>(null);
  // Not `scrollIntoView`, which would move the page as well.
  useEffect(() => {
    const box = list.current;
    const row = box?.querySelector<HTMLElement>('[aria-current]');
    if (!box || !row) return undefined;
    // The observer fires at once, and again whenever the terminal beside the list changes the list's height.
    const layout = new ResizeObserver(() => {
      const least = row.offsetTop + row.offsetHeight - box.clientHeight;
      box.scrollTop = Math.min(Math.max(box.scrollTop, least), row.offsetTop);
    });
    layout.observe(box);
    return () => layout.disconnect();
  }, [current]);

  return (
    <div className="timeline-box panel">
      <ol ref={list} className="timeline" aria-label="Events">
        {rows.slice(Math.max(0, current - ROWS_AROUND), current + ROWS_AROUND).map(({ index, step }) => (
          <li key={step.seq}>
            <button
              className={`event ${step.tone ?? ''}`}
              aria-current={index === rows[current]?.index ? 'step' : undefined}
              onClick={() => onChoose(index)}
            >
              <span className="muted small">
                {formatOffset(step.at - startedAt)}
                {step.agent && ` · ${step.agent.id}`}
              </span>
              {step.text}
            </button>
          </li>
        ))}
      </ol>
    </div>
  );
});
