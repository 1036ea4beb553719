import type { ReactNode } from 'react';
import { connection, knownOverview, useMe } from '../server/live.js';
import type { Fetched } from '../server/use-fetched.js';
import { Sentence } from '../ui/format.js';
import { Icon, type IconName } from '../ui/icon.js';
import { Note } from '../ui/note.js';
import { useStore } from '../ui/store.js';

interface PageProps {
  title: string;
  badge?: ReactNode;
  lead?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, badge, lead, actions, children }: PageProps) {
  const prefix = titlePrefix(useStore(connection));
  return (
    <>
      <title>{`${prefix}${title} · Belay`}</title>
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

/** The number of waiting prompts. An outage shows `(?)`, so that a tab with no count means that nothing waits. */
function titlePrefix(state: ReturnType<typeof connection.get>): string {
  if (state === 'connecting') return '';
  const waiting = knownOverview(state)?.prompts.length ?? '?';
  return waiting === 0 ? '' : `(${waiting}) `;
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

/** Shown in place of live data while there is none, so that an outage never looks like an empty list. */
export function NoOverview() {
  const [state, me] = [useStore(connection), useMe()];
  if (state === 'connecting') return <p className="loading">Connecting…</p>;
  return (
    <Empty icon="warning" title="Live data is unavailable">
      Belay hides what may be out of date.{' '}
      {state === 'lost' && me?.isOnDemand
        ? 'If this server has stopped, this page will not come back.'
        : 'This page updates by itself when the server answers again at this address.'}
    </Empty>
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
