import type { Backtest } from '#contracts/api/policy';
import { BACKTEST_LIMITS, VERDICT_UNSURE } from '#domain/trials/caveats';
import { pluralize } from '../ui/format.js';
import { Note } from '../ui/note.js';
import { hrefs } from '../ui/routes.js';
import { Notices } from './rules-in-force.js';
import { Parts, VerdictLine } from './verdict.js';

export function BacktestReport({ backtest: { notices, judged, runs, changes, verdicts } }: { backtest: Backtest }) {
  const listed = verdicts.filter(({ changed }) => changed).length;
  return (
    <>
      <Note tone={changes > 0 ? 'warn' : 'good'}>
        <strong>The policy is valid.</strong> Verdicts that would change: {changes} of the newest{' '}
        {pluralize(judged, 'request')}, in {pluralize(runs, 'run')}. {listed < changes && `${listed} are listed. `}
        {BACKTEST_LIMITS}
      </Note>
      <Notices notices={notices} />
      {verdicts.length > 0 && (
        <ul className="panel list verdicts" aria-label="Verdicts" tabIndex={0}>
          {verdicts.map((verdict) => {
            const { promptId, runId, agentId, subject, asked, before, personChose, redacted } = verdict;
            return (
              <li key={promptId} className="rule">
                <div className="grow stack tight">
                  <p>
                    <code>
                      {subject.slice(0, 300)}
                      {subject.length > 300 && '…'}
                    </code>{' '}
                    <a className="muted small" href={hrefs.run(runId)}>
                      {agentId}, run {runId}
                    </a>
                  </p>
                  <p>
                    Was {asked || before.action === 'allow' ? <VerdictLine verdict={before} /> : 'left to the agent.'}
                    {personChose && <strong> A person chose {personChose}.</strong>}
                  </p>
                  <p>
                    Now <VerdictLine verdict={verdict} />
                  </p>
                  <Parts judgement={verdict} />
                  {redacted && <p className="muted small">{VERDICT_UNSURE}</p>}
                </div>
              </li>
            );
          })}
        </ul>
      )}
    </>
  );
}
