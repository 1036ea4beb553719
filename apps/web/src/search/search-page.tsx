import type { InputOf } from '#contracts/api/routes';
import { ACTION_CSV_HEADINGS, actionCsvLine } from '#domain/projections/views/action-csv';
import { PROMPT_KINDS } from '#domain/question';
import { ACTION_VERDICTS } from '#domain/run/model/action';
import { ActionRow } from '../actions/action-row.js';
import { type Field, FilterForm, PERIOD, queryOf } from '../lists/filter-form.js';
import { IndexGaps } from '../lists/index-gaps.js';
import { ListPage } from '../lists/list-page.js';
import { Empty, Loaded, Page } from '../page/page.js';
import { Failure, request } from '../server/api.js';
import { download } from '../server/download.js';
import { useFetched, useRefresh } from '../server/use-fetched.js';
import { Icon } from '../ui/icon.js';
import { OnceButton } from '../ui/once-button.js';
import { type Filters, hrefs } from '../ui/routes.js';

type Query = InputOf<'GET /api/actions'>['query'];

const ROWS = 50;
const CSV_PAGE_ROWS = 1000;
const FIELDS: readonly Field[] = [
  { name: 'match', label: 'Text', placeholder: 'git push' },
  { name: 'file', label: 'File', placeholder: 'src/app.ts' },
];
const MORE: readonly Field[] = [
  ...PERIOD,
  { name: 'verdict', label: 'Verdict', choices: ACTION_VERDICTS },
  { name: 'kind', label: 'Kind', choices: PROMPT_KINDS },
  { name: 'by', label: 'Answered by', placeholder: 'Name or policy' },
  { name: 'rule', label: 'Rule' },
  { name: 'agent', label: 'Agent' },
  { name: 'dir', label: 'Project or folder', placeholder: '/its/whole/path' },
];

export function SearchPage({ filters }: { filters: Filters }) {
  const query = { ...queryOf(filters), order: 'newest', limit: ROWS } as const;
  const fetched = useFetched('/api/actions', { query });
  useRefresh(fetched, Boolean(fetched.value?.unread));
  const pageFrom = (from: string | undefined) => hrefs.list('search', { ...filters, from });
  const csv = (
    <OnceButton
      disabled={!fetched.value?.actions.length}
      onPress={() => download('Download CSV', 'actions.csv', () => csvOf(query))}
    >
      <Icon name="download" /> Download CSV
    </OnceButton>
  );
  return (
    <Page
      title="Search"
      lead="What agents did or tried in all runs, newest first. Each leads to its replay."
      actions={csv}
    >
      <FilterForm page="search" filters={filters} fields={FIELDS} more={MORE} onRepeat={fetched.reload} />
      <Loaded from={fetched}>
        {({ actions, next, ...gaps }) => (
          <>
            <IndexGaps {...gaps} />
            {actions.length === 0 ? (
              <Empty icon="search" title="No action matches">
                A search finds what an agent reported or asked, and not what a program that it ran went on to do.
              </Empty>
            ) : (
              <ListPage
                label="Actions"
                newest={filters.from && pageFrom(undefined)}
                older={next ? pageFrom(next) : undefined}
              >
                {actions.map((action) => (
                  <ActionRow key={`${action.runId} ${action.seq}`} action={action} among="runs" />
                ))}
              </ListPage>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** Every hit, oldest first. The byte order mark tells Excel that it is UTF-8. */
async function csvOf(query: Query): Promise<Blob> {
  const parts = [new Blob([`\uFEFF${ACTION_CSV_HEADINGS}\n`])];
  for (let from: string | null | undefined; from !== null;) {
    const input: InputOf<'GET /api/actions'> = { query: { ...query, order: 'oldest', limit: CSV_PAGE_ROWS, from } };
    const { actions, next, unread } = await request('GET /api/actions', input);
    if (unread > 0)
      throw new Failure('index_unavailable', 'The index has yet to read some runs. Try again in a moment.');
    const linkTo = (runId: string, seq: number) => new URL(hrefs.event(runId, seq), location.href).href;
    parts.push(new Blob(actions.map((action) => `${actionCsvLine(action, linkTo(action.runId, action.seq))}\n`)));
    from = next;
  }
  return new Blob(parts, { type: 'text/csv' });
}
