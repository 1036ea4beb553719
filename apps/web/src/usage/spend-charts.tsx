import { useState } from 'react';
import type { FoundUsage } from '#contracts/messages/search';
import { dollarsInWords, groupOf, spendInWords } from '#domain/projections/views/describe-usage';
import type { UsageRow } from '#domain/projections/views/usage-report';
import { Loaded } from '../page/page.js';
import { useFetched, useRefresh } from '../server/use-fetched.js';
import { BarChart } from '../ui/bar-chart.js';
import { serverTime } from '../ui/format.js';
import { Note } from '../ui/note.js';
import { hrefs } from '../ui/routes.js';
import { Section } from '../ui/section.js';
import { useStore } from '../ui/store.js';
import { UsageTable } from './usage-table.js';

const DAY_MS = 86_400_000;
const ROWS = 20;
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const GROUPS = { model: 'Model', agent: 'Agent', person: 'Person', run: 'Run' } as const;
const COST = [{ key: 'cost', name: 'Estimated cost' }];
const TOKENS = [
  { key: 'inputTokens', name: 'Input' },
  { key: 'outputTokens', name: 'Output' },
  { key: 'cacheReadTokens', name: 'Cache read' },
  { key: 'cacheWriteTokens', name: 'Cache write' },
] as const;

/** What all runs have spent in the last days. Give it a `key` of `days`, since it fixes its period once. */
export function SpendCharts({ days }: { days: number }) {
  const [now] = useState(useStore(serverTime));
  const since = new Date(now - days * DAY_MS).toISOString();
  const zone = DAY.resolvedOptions().timeZone;
  const fetched = useFetched('/api/usage', { query: { since, by: 'day', zone } });
  useRefresh(fetched, Boolean(fetched.value?.unread));
  return (
    <Loaded from={fetched}>
      {(found) => {
        const columns = (countsOf: (row: UsageRow | undefined) => number[]) =>
          datesSince(since, now).map((date) => ({
            label: DAY.format(date),
            counts: countsOf(found.rows.find(({ day }) => day === date.toLocaleDateString('sv-SE'))),
          }));
        return (
          <>
            <Gaps found={found} />
            {found.total.totalTokens !== null && (
              <div className={found.total.costUsd === null ? undefined : 'halves'}>
                {found.total.costUsd !== null && (
                  <BarChart
                    title="Estimated cost"
                    axis="Day"
                    series={COST}
                    columns={columns((row) => [row?.costUsd ?? 0])}
                    inWords={dollarsInWords}
                  />
                )}
                <BarChart
                  title="Tokens"
                  axis="Day"
                  series={TOKENS}
                  columns={columns((row) => TOKENS.map(({ key }) => row?.[key] ?? 0))}
                />
              </div>
            )}
            {found.rows.length > 0 && <Breakdown since={since} version={found.unread} />}
          </>
        );
      }}
    </Loaded>
  );
}

function Gaps({ found: { unread, unreadable } }: { found: FoundUsage }) {
  if (unread + unreadable.length === 0) return null;
  return (
    <Note tone="warn">Some runs {unread > 0 ? 'are still being' : 'cannot be'} read, so the spend is too low.</Note>
  );
}

function Breakdown({ since, version }: { since: string; version: number }) {
  const [by, setBy] = useState<keyof typeof GROUPS>('model');
  const fetched = useFetched('/api/usage', { query: { since, by, limit: ROWS } }, version);
  const groups = (
    <div className="segments" role="group" aria-label="Spend by">
      {Object.entries(GROUPS).map(([group, name]) => (
        <button key={group} aria-pressed={group === by} onClick={() => setBy(group as typeof by)}>
          {name}
        </button>
      ))}
    </div>
  );
  return (
    <Section title="Spend" aside={groups} panel>
      <Loaded from={fetched}>
        {({ rows, total, more }) => (
          <>
            <p>{spendInWords(total)}</p>
            <UsageTable
              label={`Spend by ${by}`}
              axis={GROUPS[by]}
              rows={rows.map((usage) => {
                const key = groupOf(usage);
                return { key, name: by === 'run' ? <a href={hrefs.run(key)}>{key}</a> : key, usage };
              })}
              total={total}
            />
            {more && <p className="muted small">Only the first {ROWS} are listed. The total covers them all.</p>}
          </>
        )}
      </Loaded>
    </Section>
  );
}

/** Each local day of the period. */
function datesSince(since: string, now: number): Date[] {
  const dates: Date[] = [];
  for (const date = new Date(since); date.setHours(0, 0, 0, 0) <= now; date.setDate(date.getDate() + 1))
    dates.push(new Date(date));
  return dates;
}
