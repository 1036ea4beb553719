import { gaugesOf } from '#domain/projections/metric-samples';
import { MemoryJournal } from '../../../../libs/journal/test/memory-journal.js';
import { JournaledRun } from '../../test/journaled.js';
import { Feed } from '../feed/feed.js';
import { Metrics } from './metrics.js';

const clock = { now: () => 1_000_000 };

/** The lines that are exported after `play`. */
async function linesAfter(play, { outages = [], isOurs = () => true, ...options } = {}) {
  const journal = new MemoryJournal();
  const metrics = new Metrics(clock, isOurs);
  const feed = new Feed(journal, clock, { debug() {} }, [metrics]);
  await feed.sweep();
  const run = new JournaledRun(journal, 'run00001', clock.now(), options);
  play(run);
  await run.save();
  await feed.sweep();
  return (
    await metrics.registryWith({ ...gaugesOf(feed.live, new Set(outages)), projector_lag_events: 0 }).metrics()
  ).split('\n');
}

it('counts a guardrail, a withdrawal, a line and the hand', async () => {
  const play = (run) => {
    run.open('rm -rf build', { question: { kind: 'command' } });
    run.close();
    run.line();
    run.finding();
    run.ask('HoldHand');
  };
  const rules = [{ name: 'rm', match: { commands: ['rm *'] }, action: 'allow' }];
  const policies = { rules, guardrails: { block_destructive: true } };
  expect(await linesAfter(play, { policies })).toEqual(
    expect.arrayContaining([
      'belay_guardrail_violations_total{reason="destructive_command_blocked",rule="rm"} 1',
      'belay_events_withdrawn_total{adapter="generic",agent_id="a"} 1',
      'belay_operator_inputs_total{agent_id="a"} 1',
      'belay_control_events_total{action="taken",agent_id="a"} 1',
      'belay_events_pending 0',
    ]),
  );
});

it('shows an agent frozen by an uncertain delivery, and all agents of a failed journal', async () => {
  const play = (run) => [run.open('safe'), run.finding(null)];
  expect(await linesAfter(play)).toEqual(
    expect.arrayContaining([
      'belay_deliveries_total{outcome="fallback_delivery_uncertain"} 1',
      'belay_sessions_frozen 1',
      'belay_journals_failed 0',
    ]),
  );
  expect(await linesAfter(play, { outages: ['run00001'] })).toEqual(
    expect.arrayContaining(['belay_sessions_frozen 2', 'belay_journals_failed 1']),
  );
});

it("counts nothing of another server's runs", async () => {
  const lines = await linesAfter((run) => run.decided('safe'), { isOurs: () => false });
  expect(lines).toContain('belay_deliveries_total{outcome="applied"} 0');
});

it('bounds the series of a metric, and loses no count', async () => {
  const names = Array.from({ length: 250 }, (_, at) => `rule ${at}`);
  const rules = names.map((name) => ({ name, match: { questions: [name] }, action: 'allow' }));
  const lines = await linesAfter((run) => names.forEach((name) => run.decided(name)), { policies: { rules } });
  const series = lines.filter((line) => line.startsWith('belay_decisions_total'));
  expect(series).toHaveLength(201);
  expect(series.at(-1)).toMatch(/agent_id="\(other\)".*rule="\(other\)"\} 50$/);
});
