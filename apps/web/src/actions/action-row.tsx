import { type ActionVerdict, type ActionView, answeredBy, resultInWords } from '#domain/projections/views/action-view';
import { Badge, type Tone } from '../ui/note.js';
import { hrefs } from '../ui/routes.js';

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });
const DATE_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const TONES: Partial<Record<ActionVerdict, Tone>> = { allowed: 'good', denied: 'bad', waiting: 'warn' };

/** `among` says what the other rows may be of, and so what this one must name. */
export function ActionRow({ action, among }: { action: ActionView; among?: 'agents' | 'runs' | undefined }) {
  const { runId, seq, at, agentId, tool, kind, subagent, subject, summary, verdict, by, atTerminal, rule, words } =
    action;
  const details = [
    (among === 'runs' ? DATE_TIME : TIME).format(new Date(at)),
    among === 'runs' ? `${agentId} in ${action.cwd}` : among && agentId,
    `${tool ?? kind}${subagent ? ', in a sub-agent' : ''}`,
    by !== null && `by ${answeredBy(action)}${atTerminal ? ', at the terminal' : ''}`,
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
