import { readFileSync } from 'node:fs';
import { SHAPES, until, useInstallation } from '../support/belay.js';
import { Receiver } from '../support/receiver.js';

const fileText = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const namesIn = (text) => [...new Set(text.match(/\bbelay_[a-z_]+/g).map((name) => name.replace(/_bucket$/, '')))];

const QUESTIONS = ['Safe', 'Other', 'Last'].map((word) => `read -r -p "${word}? [y/N] " answer`).join('; ');
const policies = { rules: [{ name: 'the "safe" one', match: { questions: ['Safe*'] }, action: 'allow' }] };

describe.each(SHAPES)('metrics, $shape', ({ flags }) => {
  const user = useInstallation({ shared: true });
  let url;
  const scrape = () =>
    fetch(url).then(
      (response) => response.text(),
      () => '',
    );
  const linesOnce = async (line) =>
    until(line, async () => {
      const lines = (await scrape()).split('\n');
      return lines.includes(line) && lines;
    });

  it('wait for their port, and count each decision once', async () => {
    const squatter = await new Receiver().listen();
    url = squatter.url('/numbers');
    const prometheus = { address: `127.0.0.1:${squatter.port}`, path: '/numbers' };
    const config = user.config({ policies, telemetry: { enabled: true, prometheus } });
    await user.up([...flags, ...config]).finally(() => squatter.close());
    const runId = await user.script(QUESTIONS, ['--name', 'coder', ...config]);
    await user.api(`/api/prompts/${(await user.prompt(runId)).id}/answer`, { decision: 'deny' });
    await user.prompt(runId, ({ summary }) => summary.includes('Last'));

    const agent = 'adapter="generic",agent_id="coder"';
    await linesOnce('belay_projector_lag_events 0');
    expect(await linesOnce('belay_deliveries_total{outcome="applied"} 2')).toEqual(
      expect.arrayContaining([
        'belay_sessions_active 1',
        'belay_events_pending 1',
        `belay_sessions_total{${agent}} 1`,
        `belay_decisions_total{${agent},decision_by="policy",decision="allow",rule="the \\"safe\\" one"} 1`,
        `belay_decisions_total{${agent},decision_by="human",decision="deny",rule="default"} 1`,
        `belay_decision_duration_seconds_count{${agent},decision_by="human"} 1`,
        expect.stringMatching(/^belay_events_detected_total\{.*\} 3$/),
        expect.stringMatching(/^belay_journal_append_duration_seconds_count [1-9]/),
        expect.stringMatching(/^belay_projector_lag_seconds_count [1-9]/),
      ]),
    );
    expect((await fetch(new URL('/api/prompts', url))).status).toBe(404);
  });

  it('agree with the statistics', async () => {
    const { hours, rules, complete } = await user.api('/api/statistics?days=1');
    const sum = (key) => hours.reduce((total, hour) => total + hour[key], 0);
    expect([sum('allowedByPolicy'), sum('deniedByPerson'), rules, complete]).toEqual([
      1,
      1,
      [{ rule: 'the "safe" one', count: 1 }],
      true,
    ]);
    expect((await user.api('/api/statistics?days=91')).error.code).toBe('request_invalid');
  });

  it('are the ones that the dashboard and the manual name', async () => {
    const exported = namesIn((await scrape()).match(/^# TYPE .*/gm).join()).sort();
    expect(namesIn(fileText('deploy/grafana/belay.json')).sort()).toEqual(exported);
    expect(namesIn(fileText('docs/reference/monitoring.md')).sort()).toEqual(exported);
  });

  if (flags.includes('--split')) {
    it('have the right gauges after a restart of the projector, whose counters begin again', async () => {
      await user.kill('projector');
      expect(await linesOnce('belay_deliveries_total{outcome="applied"} 0')).toEqual(
        expect.arrayContaining(['belay_sessions_active 1', 'belay_events_pending 1']),
      );
    });
  }
});
