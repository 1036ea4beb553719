import { readFileSync } from 'node:fs';
import { Metrics } from '../../apps/projector/src/metrics/metrics.js';

const fileText = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

it('the image installs the KurrentDB client that the tests use', () => {
  const client = '@kurrent/kurrentdb-client';
  const tested = JSON.parse(fileText('package.json')).devDependencies[client];
  expect(fileText('deploy/Dockerfile')).toContain(`${client}@${tested}\n`);
});

it('the dashboard takes no bare rate of a metric whose series first appear above zero', async () => {
  const gauges = ['sessions_active', 'sessions_frozen', 'events_pending', 'journals_failed', 'projector_lag_events'];
  const atStart = await new Metrics().registryWith(Object.fromEntries(gauges.map((name) => [name, 0]))).metrics();
  const queries = JSON.parse(fileText('deploy/grafana/belay.json')).panels.flatMap(({ targets = [] }) => targets);
  const late = queries.flatMap(({ expr }) => {
    const name = /(?:rate|increase)\((\w+)/.exec(expr)?.[1];
    return name && !atStart.includes(`\n${name}`) ? [{ name, expr }] : [];
  });
  expect(late.map(({ name }) => name)).toContain('belay_guardrail_violations_total');
  expect(late.filter(({ name, expr }) => !expr.includes(`unless ${name}`))).toEqual([]);
});
