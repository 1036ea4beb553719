import { useState } from 'react';
import type { Statistics } from '#domain/projections/views/statistics';
import { IndexGaps } from '../lists/index-gaps.js';
import { Empty, Loaded, Page } from '../page/page.js';
import { useMe } from '../server/live.js';
import { useFetched, useRefresh } from '../server/use-fetched.js';
import { serverTime } from '../ui/format.js';
import { Note } from '../ui/note.js';
import { hrefs } from '../ui/routes.js';
import { Section } from '../ui/section.js';
import { useStore } from '../ui/store.js';
import { SpendCharts } from '../usage/spend-charts.js';
import { BarChart } from '../ui/bar-chart.js';
import { decisionColumns, DECISIONS, median, sum, waitColumns } from '../ui/columns.js';

const PERIODS = [1, 7, 30, 90];
const WAITS = [{ key: 'waits', name: 'Prompts' }];

export function StatisticsPage() {
  const [days, setDays] = useState(7);
  const fetched = useFetched('/api/statistics', { query: { days } });
  useRefresh(fetched, true);
  const periods = (
    <div className="segments" role="group" aria-label="Period">
      {PERIODS.map((period) => (
        <button key={period} aria-pressed={period === days} onClick={() => setDays(period)}>
          {period === 1 ? '24 hours' : `${period} days`}
        </button>
      ))}
    </div>
  );
  return (
    <Page title="Statistics" lead="Who decided what, how long agents waited, and what they spent." actions={periods}>
      <Loaded from={fetched}>{(statistics) => <Figures statistics={statistics} days={days} />}</Loaded>
      <SpendCharts key={days} days={days} />
    </Page>
  );
}

function Figures({ statistics, days }: { statistics: Statistics; days: number }) {
  const { hours, rules, uncertain, complete, timedOut = 0, people = [], unread, unreadable } = statistics;
  const decisions = decisionColumns(statistics, days, useStore(serverTime));
  const waits = waitColumns(statistics);
  const total = sum(decisions.flatMap(({ counts }) => counts));
  const byPolicy = sum(hours.map((hour) => hour.allowedByPolicy + hour.deniedByPolicy));
  if (total + timedOut === 0 && complete) {
    return (
      <Empty icon="chart" title="No decision in this period">
        The charts fill as the policy and people answer prompts.
      </Empty>
    );
  }
  const headlines = {
    Decisions: total.toLocaleString(),
    'By the policy': `${Math.round((100 * byPolicy) / Math.max(1, total))}%`,
    'Median wait': median(waits)?.label ?? 'None',
    'Timed out': timedOut.toLocaleString(),
    'Uncertain writes': uncertain.length.toLocaleString(),
  };
  return (
    <>
      <IndexGaps unread={unread} unreadable={unreadable} />
      {!complete && !unreadable && <Note tone="warn">Not all runs were read, so these figures are too low.</Note>}
      <dl className="headlines">
        {Object.entries(headlines).map(([name, figure]) => (
          <div key={name} className="panel padded">
            <dt className="muted">{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      <BarChart title="Decisions" axis={days === 1 ? 'Hour' : 'Day'} series={DECISIONS} columns={decisions} />
      <div className="halves">
        <BarChart title="Waiting for a person" axis="Wait" series={WAITS} columns={waits} />
        <BusiestRules rules={rules} />
      </div>
      {people.length > 0 && <People people={people} />}
    </>
  );
}

function People({ people }: Required<Pick<Statistics, 'people'>>) {
  const maySearch = useMe()?.seesTerminals;
  return (
    <Section title="Who answered" panel>
      <table aria-label="Who answered">
        <thead>
          <tr>
            {['Person', 'Allowed', 'Denied', 'Typed'].map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {people.map(({ name, allowed, denied, typed }) => (
            <tr key={name}>
              <th scope="row">{maySearch ? <a href={hrefs.list('search', { by: name })}>{name}</a> : name}</th>
              {[allowed, denied, typed].map((count, column) => (
                <td key={column}>{count.toLocaleString()}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  );
}

function BusiestRules({ rules }: Pick<Statistics, 'rules'>) {
  return (
    <Section title="Busiest rules" panel>
      {rules.length === 0 ? (
        <p className="muted">No rule decided anything.</p>
      ) : (
        <table aria-label="Busiest rules">
          <thead>
            <tr>
              <th scope="col">Rule</th>
              <th scope="col">Decisions</th>
            </tr>
          </thead>
          <tbody>
            {rules.map(({ rule, count }) => (
              <tr key={rule}>
                <th scope="row" className="mono">
                  {rule}
                </th>
                <td>
                  <span className="share" style={{ width: `${(70 * count) / (rules[0]?.count ?? count)}%` }} />
                  {count.toLocaleString()}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Section>
  );
}
