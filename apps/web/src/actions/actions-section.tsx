import { useState } from 'react';
import { isListed } from '#domain/projections/views/action-view';
import type { RunView } from '#domain/projections/views/views';
import { ACTION_VERDICTS } from '#domain/run/model/action';
import { Loaded } from '../page/page.js';
import { pluralize } from '../ui/format.js';
import { Note } from '../ui/note.js';
import { Section } from '../ui/section.js';
import { ActionRow } from './action-row.js';
import { useActions } from './use-actions.js';

const ROWS_AT_FIRST = 8;
const ROWS_MORE = 100;

export function ActionsSection({ run }: { run: RunView }) {
  const fetched = useActions(run.runId, run.seq);
  const [match, setMatch] = useState('');
  const [verdict, setVerdict] = useState('');
  const [limit, setLimit] = useState(ROWS_AT_FIRST);
  if (fetched.value && !fetched.value.some((action) => isListed(action))) return null;
  const listed = fetched.value?.filter((action) => isListed(action, { match, verdict: verdict || undefined }));
  const count = listed && (
    <span className="muted small" role="status">
      {listed.length > 0 ? `${pluralize(listed.length, 'action')}, newest first` : 'No action matches.'}
    </span>
  );
  return (
    <Section title="Actions" aside={count}>
      <div className="inline-form action-filter">
        <input
          type="search"
          aria-label="Filter the actions"
          placeholder="Filter by command or path"
          value={match}
          onChange={({ target }) => setMatch(target.value)}
        />
        <select aria-label="Verdict" value={verdict} onChange={({ target }) => setVerdict(target.value)}>
          <option value="">Any verdict</option>
          {ACTION_VERDICTS.map((each) => (
            <option key={each}>{each}</option>
          ))}
        </select>
      </div>
      {listed && fetched.failure && <Note tone="warn">This list may be out of date. {fetched.failure.message}</Note>}
      <Loaded from={{ ...fetched, value: listed }}>
        {(actions) =>
          actions.length > 0 && (
            <ul className="panel list" aria-label="Actions">
              {actions.slice(0, limit).map((action) => (
                <ActionRow
                  key={action.actionId}
                  action={action}
                  among={run.agentIds.length > 1 ? 'agents' : undefined}
                />
              ))}
            </ul>
          )
        }
      </Loaded>
      {listed && listed.length > limit && (
        <button onClick={() => setLimit(limit + ROWS_MORE)}>Show more ({listed.length - limit} not shown)</button>
      )}
    </Section>
  );
}
