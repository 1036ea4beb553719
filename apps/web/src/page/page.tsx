import { type ReactNode, useEffect } from 'react';
import { connection } from '../server/live.js';
import type { Fetched } from '../server/use-fetched.js';
import { Icon, type IconName } from '../ui/icon.js';
import { Note } from '../ui/note.js';
import { useStore } from '../ui/store.js';
import { Sentence } from '../ui/format.js';

interface PageProps {
  title: string;
  badge?: ReactNode;
  lead?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, badge, lead, actions, children }: PageProps) {
  const mark = markOf(useStore(connection));
  useEffect(() => {
    document.title = `${mark}${title} · Belay`;
    return () => void (document.title = 'Belay');
  }, [title, mark]);
  return (
    <>
      <div className="page-head">
        <div>
          <div className="row">
            <h1>{title}</h1>
            {badge}
          </div>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </>
  );
}

/** For a tab in the background, where no count must only ever mean that nothing waits. */
function markOf(state: ReturnType<typeof connection.get>): string {
  if (state === 'connecting') return '';
  if (state === 'lost' || state.unavailable.includes('projector')) return '(?) ';
  return state.prompts.length > 0 ? `(${state.prompts.length}) ` : '';
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p className="muted">{children}</p>
    </div>
  );
}

export function Loaded<Value>({ from, children }: { from: Fetched<Value>; children: (value: Value) => ReactNode }) {
  if (from.value !== undefined) return children(from.value);
  if (!from.failure) return <p className="loading">Loading…</p>;
  return (
    <Note tone="bad" action={<button onClick={from.reload}>Try again</button>}>
      <Sentence text={from.failure.message} />
    </Note>
  );
}
