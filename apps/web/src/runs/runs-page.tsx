import { useState } from 'react';
import type { RunView } from '#domain/projections/views/views';
import { Empty, Loaded, Page } from '../page/page.js';
import { useOverview } from '../server/live.js';
import { useFetched } from '../server/use-fetched.js';
import { pluralize, duration, DateTime, Elapsed } from '../ui/format.js';
import { LinkedRow } from '../ui/linked-row.js';
import { hrefs } from '../ui/routes.js';
import { RunStatus } from './run-status.js';

const RUNS_AT_ONCE = 50;
/** The server refuses a longer list. */
const RUNS_MAX = 1000;

export function RunsPage() {
  const [limit, setLimit] = useState(RUNS_AT_ONCE);
  const live = useOverview()?.runs.map(({ runId, status }) => runId + status);
  const fetched = useFetched('/api/runs', { query: { limit } }, live?.join());
  return (
    <Page title="Runs" lead="Every run in the journal, newest first.">
      <Loaded from={fetched}>
        {(runs) =>
          runs.length === 0 ? (
            <Empty icon="history" title="No run yet">
              Each run is kept here, to replay and to verify.
            </Empty>
          ) : (
            <>
              <ul className="panel list">
                {runs.map((run) => (
                  <RunRow key={run.runId} run={run} />
                ))}
              </ul>
              {runs.length === RUNS_MAX ? (
                <p className="muted">These are the newest {pluralize(RUNS_MAX, 'run')}.</p>
              ) : (
                runs.length === limit && (
                  <button onClick={() => setLimit(Math.min(limit * 2, RUNS_MAX))}>Show older runs</button>
                )
              )}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function RunRow({ run }: { run: RunView }) {
  const { runId, agentIds, startedAt, startedBy, endedAt, seq } = run;
  const name = run.plan ? `Plan ${run.plan.name}` : agentIds.join(', ');
  return (
    <LinkedRow id={runId} href={hrefs.run(runId)} name={name} badge={<RunStatus run={run} />}>
      <DateTime at={startedAt} /> by {startedBy} ·{' '}
      {endedAt === null ? <Elapsed at={startedAt} /> : duration(Date.parse(endedAt) - Date.parse(startedAt))}{' '}
      <span className="wide-only">· {pluralize(seq, 'event')}</span>
    </LinkedRow>
  );
}
