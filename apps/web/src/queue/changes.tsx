import type { ShownChanges } from '#domain/redaction/show-changes';
import { pluralize } from '../ui/format.js';
import { Note } from '../ui/note.js';

const SIGNS = { added: '+', removed: '-', kept: ' ', note: '' };

export function Changes({ changes: { lines, cut } }: { changes: ShownChanges }) {
  const counts = (['added', 'removed'] as const).flatMap((wanted) => {
    const count = lines.filter(({ mark }) => mark === wanted).length;
    return count > 0 ? `${pluralize(count, 'line')} ${wanted}` : [];
  });
  return (
    <>
      <div className="changes">
        <p className="muted small">{[...counts, ...(cut ? ['and more'] : [])].join(', ')}</p>
        <pre tabIndex={0} role="group" aria-label="Changes">
          {lines.map(({ mark, text }, at) => (
            <span key={at} data-mark={mark}>
              {SIGNS[mark]}
              {text}
            </span>
          ))}
        </pre>
      </div>
      {cut && (
        <Note tone="warn">This change is too long to show whole. Allowing it also allows what is not shown.</Note>
      )}
    </>
  );
}
