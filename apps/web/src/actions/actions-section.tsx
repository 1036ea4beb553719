import { useState } from 'react';
import { type ActionVerdict, type ActionView, isListed, resultInWords } from '#domain/projections/views/action-view';
import type { RunView } from '#domain/projections/views/views';
import { Loaded } from '../page/page.js';
import { pluralize } from '../ui/format.js';
import { Badge, Note, type Tone } from '../ui/note.js';
import { hrefs } from '../ui/routes.js';
import { Section } from '../ui/section.js';
import { useActions } from './use-actions.js';

const ROWS_AT_FIRST = 8;
const ROWS_MORE = 100;
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });
const TONES: Partial<Record<ActionVerdict, Tone>> = {
  allowed: 'good',
  denied: 'bad',
  unasked: 'plain',
  waiting: 'warn',
  unknown: 'plain',
};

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
          {Object.keys(TONES).map((each) => (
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
                <ActionRow key={action.actionId} action={action} namesAgent={run.agentIds.length > 1} />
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

function ActionRow({ action, namesAgent }: { action: ActionView; namesAgent: boolean }) {
  const { runId, seq, at, agentId, tool, kind, subagent, subject, summary, verdict, by, atTerminal, rule, words } =
    action;
  const details = [
    TIME.format(new Date(at)),
    namesAgent && agentId,
    `${tool ?? kind}${subagent ? ', in a sub-agent' : ''}`,
    by !== null && `by ${by}${atTerminal ? ', at the terminal' : ''}`,
    rule !== null && `rule "${rule}"`,
    words !== null && `“${words}”`,
  ];
  return (
    <li className="linked-row action">
      <div className="grow">
        <a className="mono" href={hrefs.event(runId, seq)}>
          {subject ?? summary}
        </a>
        <p className="muted small">{details.filter(Boolean).join(' · ')}</p>
      </div>
      <span className={`small ${action.outcome === 'failed' ? 'failed' : 'muted'}`}>{resultInWords(action)}</span>
      <Badge tone={TONES[verdict]}>{verdict}</Badge>
    </li>
  );
}
