import { memo, useEffect, useMemo, useRef, useState } from 'react';
import type { Step } from '#domain/projections/playback-steps';
import { pluralize } from '../ui/format.js';
import { stepCaption } from './times.js';

/** A run may have a hundred thousand events, so only this many on each side of the current one are listed at first. */
const ROWS_AROUND = 200;

interface TimelineProps {
  /** The events to list, each with its position on the scrubber. */
  rows: readonly { readonly index: number; readonly step: Step }[];
  current: number;
  startedAt: number;
  onChoose: (index: number) => void;
}

export const Timeline = memo(function Timeline({ rows, current, startedAt, onChoose }: TimelineProps) {
  const list = useRef<HTMLOListElement>(null);
  const [match, setMatch] = useState('');
  const matching = useMemo(() => {
    const words = match.toLowerCase().split(/\s+/);
    const textOf = ({ agent, text }: Step) => `${agent?.id ?? ''} ${text ?? ''}`.toLowerCase();
    return rows.filter(({ step }) => words.every((word) => textOf(step).includes(word)));
  }, [rows, match]);
  const position = rows[current]?.index ?? 0;
  const middle = matching.findLastIndex(({ index }) => index <= position);
  const [paged, setPaged] = useState<{ match: string; middle: number; to: number }>();
  if (paged && (paged.match !== match || paged.middle !== middle)) setPaged(undefined);
  const centre = paged?.to ?? middle;
  const [start, end] = [Math.max(0, centre - ROWS_AROUND), Math.min(matching.length, centre + ROWS_AROUND)];
  const more = (count: number, side: string, to: number) =>
    count > 0 && (
      <li>
        <button className="more" onClick={() => setPaged({ match, middle, to })}>
          Show more of the {pluralize(count, `${side} event`)}
        </button>
      </li>
    );

  // Not `scrollIntoView`, which would move the page as well.
  useEffect(() => {
    const box = list.current;
    const row = box?.querySelector<HTMLElement>('[data-centre]');
    if (!box || !row) return undefined;
    // The observer fires at once, and again whenever the terminal beside the list changes the list's height.
    const layout = new ResizeObserver(() => {
      const least = row.offsetTop + row.offsetHeight - box.clientHeight;
      box.scrollTop = Math.min(Math.max(box.scrollTop, least), row.offsetTop);
    });
    layout.observe(box);
    return () => layout.disconnect();
  }, [centre, match]);

  return (
    <div className="timeline-box panel">
      <input
        type="search"
        aria-label="Filter the events"
        placeholder={`Filter ${pluralize(rows.length, 'event')}`}
        value={match}
        onChange={({ target }) => setMatch(target.value)}
      />
      <ol ref={list} className="timeline" aria-label="Events">
        {matching.length === 0 && <li className="padded muted">No event matches.</li>}
        {more(start, 'earlier', start)}
        {matching.slice(start, end).map(({ index, step }) => (
          <li key={step.seq} data-centre={index === matching[centre]?.index || undefined}>
            <button
              className={`event ${step.tone ?? ''}`}
              aria-current={index === position ? 'step' : undefined}
              onClick={() => onChoose(index)}
            >
              <span className="muted small">{stepCaption(step, startedAt)}</span>
              {step.text}
            </button>
          </li>
        ))}
        {more(matching.length - end, 'later', end)}
      </ol>
    </div>
  );
});
