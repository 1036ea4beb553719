import { Scenario } from '../../../test/scenario.js';
import { reports, spent } from '../../../test/usage.js';
import { beginRun, evolve } from '../../run/evolve/evolve.js';
import { metricSamples } from '../metric-samples.js';
import { timeline } from '../timeline.js';
import { UsageEntries } from '../usage-entries.js';
import { usageReport } from './usage-report.js';

const HOUR = 3_600_000;

/** Agent `a` works from 22:00 to 01:00 UTC, and its cost is known only at the end. `b` never reports. */
function night() {
  const run = new Scenario({ agents: ['a', 'b', 'ls'], adapters: { a: 'claude', b: 'aider' } });
  reports(run, 'a', spent(100));
  reports(run, 'a', spent(300, { requests: 2 }), spent(5, { model: 'small' }));
  reports(run, 'a', spent(1000, { requests: 3, costMicros: 70_000 }), spent(5, { model: 'small' }));
  run.exit();
  const [entries, samples, lines] = [new UsageEntries(), [], []];
  const [started, ...events] = [...run.startEvents, ...run.events];
  let at = Date.parse('2030-01-30T22:00:00Z');
  let state = beginRun('run00001', started.data, at);
  for (const event of events) {
    if (event.type === 'UsageReported') at += HOUR;
    const envelope = { ...event, runId: 'run00001', at: new Date(at).toISOString() };
    entries.handle(envelope, state);
    samples.push(...metricSamples.handle(envelope, state));
    lines.push(timeline.handle(envelope, state)?.text);
    state = evolve(state, event, at);
  }
  return { entries: entries.all, samples, lines, usage: run.snapshot.usage };
}

const rowsOf = (selection, field) =>
  usageReport(night().entries, selection).rows.map((row) => [row[field], row.totalTokens, row.costUsd]);

it.each(['run', 'agent', 'model', 'person', 'day'])("has rows by %s that add up to the run's own total", (by) => {
  const { entries, usage } = night();
  const { rows, total } = usageReport(entries, { by });
  expect(total).toEqual(usage);
  expect(rows.reduce((sum, row) => sum + row.totalTokens, 0)).toBe(1005);
});

it('keeps what was not reported apart, as null', () => {
  expect(rowsOf({ by: 'model' }, 'model')).toEqual([
    ['large', 1000, 0.07],
    ['small', 5, null],
    [null, null, null],
  ]);
});

it("divides a night at the reader's midnight, and at the edges of a period", () => {
  expect(rowsOf({ by: 'day' }, 'day')).toEqual([
    ['2030-01-31', 905, 0.07],
    ['2030-01-30', 100, 0],
  ]);
  expect(rowsOf({ by: 'day', zone: 'America/Lima' }, 'day')).toEqual([['2030-01-30', 1005, 0.07]]);
  const period = { since: '2030-01-31T00:00:00Z', until: '2030-01-31T01:00:00Z' };
  expect(rowsOf({ by: 'person', ...period }, 'person')).toEqual([['ann', 205, 0]]);
});

it('counts each token and dollar once in the metrics, and gives the total in the timeline', () => {
  const { samples, lines } = night();
  const total = (name) => samples.filter(({ counts }) => counts === name).reduce((sum, { by }) => sum + by, 0);
  expect([total('tokens'), total('cost_usd')]).toEqual([1005, 0.07]);
  expect(lines).toContain('Exited with code 0 (1,005 tokens, about $0.07+, on large, small)');
});
