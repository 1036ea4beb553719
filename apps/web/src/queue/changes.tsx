import type { ChangedLine, ShownChanges } from '#domain/redaction/show-changes';
import { Note } from '../ui/note.js';

const SIGNS = { added: '+', removed: '-', kept: ' ', note: '' };

export function Changes({ changes: { lines, cut } }: { changes: ShownChanges }) {
  const count = (wanted: ChangedLine['mark']) => lines.filter(({ mark }) => mark === wanted).length.toLocaleString();
  return (
    <>
      <div className="changes">
        <p className="muted small">
          Lines: {count('added')} added, {count('removed')} removed{cut && ', and more'}
        </p>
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
