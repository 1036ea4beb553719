import type { RunListing } from '#domain/projections/views/run-listing';
import { RUN_OUTCOMES } from '#domain/run/model/run-outcome';
import { type Field, FilterForm, PERIOD, queryOf } from '../lists/filter-form.js';
import { ListPage } from '../lists/list-page.js';
import { Empty, Loaded, Page } from '../page/page.js';
import { useMe, useOverview } from '../server/live.js';
import { useFetched, useRefresh } from '../server/use-fetched.js';
import { pluralize, duration, DateTime, Elapsed, Folder } from '../ui/format.js';
import { LinkedRow } from '../ui/linked-row.js';
import { type Filters, hrefs } from '../ui/routes.js';
import { RunStatus } from './run-status.js';

const ROWS = 50;
const TEXT: Field = { name: 'match', label: 'Text', placeholder: 'Command, folder, person or id' };
const OUTCOME: Field = { name: 'outcome', label: 'Outcome', choices: RUN_OUTCOMES };

export function RunsPage({ filters }: { filters: Filters }) {
  const live = useOverview()?.runs.map(({ runId, status }) => runId + status);
  // The one too many shows that there is another page.
  const fetched = useFetched('/api/runs', { query: { ...queryOf(filters), limit: ROWS + 1 } }, live?.join());
  useRefresh(fetched, fetched.failure?.code === 'index_unavailable');
  const fields = useMe()?.seesTerminals ? [TEXT, OUTCOME] : [OUTCOME];
  const pageBefore = (before: string | undefined) => hrefs.list('runs', { ...filters, before });
  return (
    <Page title="Runs" lead="Every run in the journal, newest first.">
      <FilterForm page="runs" filters={filters} fields={fields} more={PERIOD} onRepeat={fetched.reload} />
      <Loaded from={fetched}>
        {(runs) =>
          runs.length === 0 ? (
            <Empty icon="history" title={Object.keys(filters).length > 0 ? 'No run matches' : 'No run yet'}>
              Each run is kept here, to replay and to verify.
            </Empty>
          ) : (
            <ListPage
              label="Runs"
              newest={filters.before && pageBefore(undefined)}
              older={runs.length > ROWS ? pageBefore(runs[ROWS - 1]?.runId) : undefined}
            >
              {runs.slice(0, ROWS).map((run) => (
                <RunRow key={run.runId} run={run} />
              ))}
            </ListPage>
          )
        }
      </Loaded>
    </Page>
  );
}

function RunRow({ run }: { run: RunListing }) {
  const { runId, agentIds, status, startedAt, startedBy, endedAt, seq, command, cwd } = run;
  const name = run.plan ? `Plan ${run.plan.name}` : agentIds.join(', ');
  const submitter = run.plan?.submitter;
  return (
    <LinkedRow id={runId} href={hrefs.run(runId)} name={name} badge={<RunStatus run={run} />}>
      {command && <span className="run-command mono one-line">{command}</span>}
      {cwd && <Folder path={cwd} />}
      <DateTime at={startedAt} /> by {submitter ? `${submitter.agentId} of run ${submitter.runId}` : startedBy}
      {endedAt !== null && ` · ${duration(Date.parse(endedAt) - Date.parse(startedAt))}`}
      {status !== 'ended' && (
        <>
          {' · '}
          <Elapsed at={startedAt} />
        </>
      )}
      <span className="wide-only"> · {pluralize(seq, 'event')}</span>
    </LinkedRow>
  );
}
