import { useState } from 'react';
import type { PolicyInForce } from '#contracts/api/policy';
import type { Policy, Rule } from '#domain/policy/policy';
import { duration, pluralize, Sentence } from '../ui/format.js';
import { Note } from '../ui/note.js';
import { ActionBadge } from './verdict.js';

const RULES_AT_ONCE = 8;
const VALUE_CHARS = 60;
const VALUES_AT_ONCE = 6;

export function RulesInForce({ policy, notices }: PolicyInForce) {
  const [text, setText] = useState('');
  const [limit, setLimit] = useState(RULES_AT_ONCE);
  const wanted = text.trim().toLowerCase();
  const all = [...policy.restrictions, ...policy.rules];
  const matching = all.filter((rule) => JSON.stringify(rule).toLowerCase().includes(wanted));
  return (
    <>
      <Notices notices={notices} />
      {policy.dryRun && <Note tone="warn">This is a dry run: the policy answers nothing, and a person is asked.</Note>}
      <Settings policy={policy} />
      {all.length > RULES_AT_ONCE && (
        <input
          type="search"
          aria-label="Search the rules"
          placeholder={`Search ${pluralize(all.length, 'rule')}`}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      )}
      {matching.length === 0 ? (
        <p className="muted">{all.length === 0 ? 'There are no rules.' : 'No rule has that text.'}</p>
      ) : (
        <ol className="panel list" aria-label="Rules, in the order in which they are tried">
          {matching.slice(0, limit).map((rule) => (
            <RuleRow
              key={all.indexOf(rule)}
              rule={rule}
              isRestriction={policy.restrictions.includes(rule)}
              wanted={wanted}
            />
          ))}
        </ol>
      )}
      {matching.length > limit && (
        <button onClick={() => setLimit(limit + 100)}>Show more ({matching.length - limit} not shown)</button>
      )}
    </>
  );
}

export function Notices({ notices }: { notices: readonly string[] }) {
  return notices.map((notice) => (
    <Note key={notice} tone="warn">
      <Sentence text={notice} />
    </Note>
  ));
}

function Settings({ policy: { defaultAction, unasked, requireGate, guardrails, limits } }: { policy: Policy }) {
  const { destructive, exfiltration, sensitivePaths, outsideWorkspace, workspaceRoot, blockedPatterns } = guardrails;
  const { maxConsecutive, perMinute, denyUnansweredAfterMs } = limits;
  const listed = (items: (string | false)[]) => items.filter(Boolean).join(', ') || 'None';
  const facts = {
    'With no rule': <ActionBadge action={defaultAction} />,
    'Unasked calls': `${unasked === 'ask' ? 'Held' : 'Only recorded'} if no rule covers them${requireGate ? '. Hooks must be on' : ''}`,
    Guardrails: listed([
      destructive && 'destructive commands',
      exfiltration && 'exfiltration',
      sensitivePaths && 'sensitive paths',
      outsideWorkspace && `paths outside ${workspaceRoot ?? 'the workspace'}`,
      ...blockedPatterns,
    ]),
    Limits: listed([
      maxConsecutive > 0 && `${maxConsecutive} automatic answers in a row`,
      perMinute > 0 && `${perMinute} a minute`,
      denyUnansweredAfterMs !== null && `deny after ${duration(denyUnansweredAfterMs)} unanswered`,
    ]),
  };
  return (
    <dl className="facts panel padded">
      {Object.entries(facts).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function RuleRow({ rule, isRestriction, wanted }: { rule: Rule; isRestriction: boolean; wanted: string }) {
  const { name, action, match, ...more } = rule;
  const [isOpen, setOpen] = useState(false);
  const isLong = (value: string) => value.length > VALUE_CHARS;
  const isWanted = (value: string) => Number(value.toLowerCase().includes(wanted));
  return (
    <li className="rule">
      <ActionBadge action={action} />
      <div className="grow">
        <strong>{name}</strong> {isRestriction && <span className="muted small">an added restriction</span>}
        {Object.entries({ ...match, ...more }).map(([key, given]) => {
          const values = [given]
            .flat()
            .map(String)
            .sort((one, other) => isWanted(other) - isWanted(one));
          return (
            <p key={key} className="small">
              <span className="muted">{key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)}</span>{' '}
              {values.slice(0, isOpen ? undefined : VALUES_AT_ONCE).map((value, at) => (
                <code key={at}>{isOpen || !isLong(value) ? value : `${value.slice(0, VALUE_CHARS)}…`}</code>
              ))}
              {!isOpen && (values.length > VALUES_AT_ONCE || values.some(isLong)) && (
                <button className="link" onClick={() => setOpen(true)}>
                  {values.length > VALUES_AT_ONCE ? `and ${values.length - VALUES_AT_ONCE} more` : 'show all'}
                </button>
              )}
            </p>
          );
        })}
      </div>
    </li>
  );
}
