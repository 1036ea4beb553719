import type { ReactNode } from 'react';
import type { Case } from '#archive/investigation';
import { Note } from '../ui/note.js';
import { ScreenText } from '../ui/screen-text.js';
import { inWords, Moment } from '../ui/format.js';
import { findingInWords } from '#domain/reasons';

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });
const SENT = { allow: 'Allow', deny: 'Deny', ask: 'A typed answer' } as const;

export function Evidence({ evidence }: Pick<Case, 'evidence'>) {
  const { decision, outcome, finding, resolution, ledger, screenBefore, screenAfter, noScreens, afterwards } = evidence;
  return (
    <>
      <section className="stack tight">
        <h2>Screens</h2>
        {screenBefore === null ? (
          <Note>There are none{noScreens && `: ${noScreens}`}.</Note>
        ) : (
          <div className="halves">
            <ScreenText caption="Before the write" text={screenBefore} />
            <ScreenText caption="After it" text={screenAfter ?? ''} />
          </div>
        )}
      </section>
      <div className="halves">
        <section className="panel padded stack tight">
          <h2>The record</h2>
          <dl className="facts">
            <Fact name="Sent">{decision.decision ? SENT[decision.decision] : 'A line'}</Fact>
            {decision.subject !== null && (
              <Fact name="In answer to">
                <code>{decision.subject}</code>
              </Fact>
            )}
            <Fact name="By">
              {decision.actor ?? 'the policy'}
              {decision.rule !== null && `, rule ${decision.rule}`}
            </Fact>
            <Fact name="Journaled">
              <Moment at={decision.at} />, as event {decision.seq}
            </Fact>
            <Fact name="Outcome">{outcome ? inWords(outcome.replace('fallback_', '')) : 'none yet'}</Fact>
            <Fact name="Runner's word">{finding ? findingInWords(finding) : 'none yet'}</Fact>
            <Fact name="Ledger">
              {ledger.length === 0 && 'no entry'}
              {ledger.map((entry, index) => (
                <p key={index}>
                  {CLOCK.format(entry.at)}: {entry.finding ? findingInWords(entry.finding) : 'attempted'}
                </p>
              ))}
            </Fact>
            {resolution && (
              <Fact name="Resolved">
                as {inWords(resolution.as)} by {resolution.actor}, <Moment at={resolution.at} />
              </Fact>
            )}
          </dl>
        </section>
        <section className="panel padded stack tight">
          <h2>What followed</h2>
          {afterwards.length === 0 && <p className="muted">Nothing yet.</p>}
          <ol>
            {afterwards.map(({ seq, at, tone, text }) => (
              <li key={seq} className={`event ${tone}`}>
                <span className="muted small">{CLOCK.format(new Date(at))}</span>
                {text}
              </li>
            ))}
          </ol>
        </section>
      </div>
    </>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}
