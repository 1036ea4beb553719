import type { Judgement } from '#domain/policy/judge';
import type { Action, Verdict } from '#domain/policy/verdict';
import { reasonInWords } from '#domain/reasons';
import { Sentence } from '../ui/format.js';
import { Badge, type Tone } from '../ui/note.js';

const TONES: Record<Action, Tone> = { allow: 'good', ask: 'warn', deny: 'bad' };

export function ActionBadge({ action }: { action: Action }) {
  return <Badge tone={TONES[action]}>{action}</Badge>;
}

export function VerdictLine({ verdict: { action, rule, reason, why } }: { verdict: Omit<Verdict, 'proposedAction'> }) {
  return (
    <span>
      <ActionBadge action={action} />{' '}
      {rule !== null && (
        <>
          Rule <strong>{rule}</strong>.{' '}
        </>
      )}
      {reason !== 'rule_match' && (why ?? <Sentence text={reasonInWords(reason)} />)}
    </span>
  );
}

/** The verdict on each part of a request, if it has several. */
export function Parts({ judgement: { parts } }: { judgement: Judgement }) {
  if (parts.length < 2) return null;
  return (
    <ul className="verdict-parts">
      {parts.map((part, at) => (
        <li key={at}>
          <code>{part.kind === 'command' ? part.text || 'the whole command' : `${part.kind} ${part.text}`}</code>{' '}
          <VerdictLine verdict={part} />
        </li>
      ))}
    </ul>
  );
}
