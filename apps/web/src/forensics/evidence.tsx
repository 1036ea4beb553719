import type { ReactNode } from 'react';
import type { Case } from '#archive/investigation';
import { codeInWords, findingInWords } from '#domain/reasons';
import { DateTime } from '../ui/format.js';
import { Note } from '../ui/note.js';
import { ScreenText } from '../ui/screen-text.js';
import { Section } from '../ui/section.js';

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });
const SENT = { allow: 'Allow', deny: 'Deny', ask: 'A typed answer or an option' } as const;

export function Evidence({ evidence }: Pick<Case, 'evidence'>) {
  const { decision, outcome, finding, resolution, ledger, screenBefore, screenAfter, noScreens, afterwards } = evidence;
  return (
    <>
      <Section title="Screens">
        {screenBefore === null ? (
          <Note>No screens are available{noScreens && `: ${noScreens}`}.</Note>
        ) : (
          <div className="halves">
            <ScreenText caption="Before the write" text={screenBefore} />
            <ScreenText caption="After the write" text={screenAfter ?? ''} />
          </div>
        )}
      </Section>
      <div className="halves">
        <Section title="What was recorded" panel>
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
              <DateTime at={decision.at} />, as event {decision.seq}
            </Fact>
            <Fact name="Outcome">{outcome ? codeInWords(outcome.replace('fallback_', '')) : 'none yet'}</Fact>
            <Fact name="Runner's report">{finding ? findingInWords(finding) : 'none yet'}</Fact>
            <Fact name="Runner's ledger">
              {ledger.length === 0 && 'no entry'}
              {ledger.map((entry, index) => (
                <p key={index}>
                  {CLOCK.format(entry.at)}: {entry.finding ? findingInWords(entry.finding) : 'attempted'}
                </p>
              ))}
            </Fact>
            {resolution && (
              <Fact name="Resolved">
                as {codeInWords(resolution.as)} by {resolution.actor}, <DateTime at={resolution.at} />
              </Fact>
            )}
          </dl>
        </Section>
        <Section title="What followed" panel>
          {afterwards.length === 0 && <p className="muted">Nothing yet.</p>}
          <ol>
            {afterwards.map(({ seq, at, tone, text }) => (
              <li key={seq} className={`event ${tone}`}>
                <span className="muted small">{CLOCK.format(new Date(at))}</span>
                {text}
              </li>
            ))}
          </ol>
        </Section>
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
