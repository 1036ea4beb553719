import { project } from '../../test/project.js';
import { ANN, Scenario, VIEWER } from '../../test/scenario.js';
import { ruleBreaches } from './rule-breaches.js';
import { DeliveryHistories } from './delivery-histories.js';
import { conclude, standingOf, wasEverUncertain } from './forensics/conclusion.js';
import { RunStatistics } from './run-statistics.js';
import { timeline } from './timeline.js';

let run;
beforeEach(() => (run = new Scenario()));

describe('a journal breaks the rules', () => {
  const decision = (fields) => ({
    type: 'DecisionMade',
    data: {
      agentId: 'a',
      promptId: run.promptId,
      deliveryId: 'd',
      decision: 'allow',
      by: 'human',
      actor: ANN,
      ...fields,
    },
  });
  const breach = (event) => ruleBreaches.handle(event, run.state.run);

  it('with a decision about no pending prompt, or by nobody who may decide', () => {
    run.open('other');
    expect(breach(decision())).toBeUndefined();
    expect(breach(decision({ promptId: 'another' }))).toMatch(/pending prompt/);
    expect(breach(decision({ actor: VIEWER }))).toMatch(/operator/);
    expect(breach(decision({ by: 'policy', actor: undefined }))).toMatch(/its evaluation/);
  });

  it('with an allow of what the policy denies', () => {
    run.open('bad', { guardMs: 300 });
    expect(breach(decision())).toMatch(/denies/);
  });

  it('with a second write in the slot, or a write in a frozen session', () => {
    run.open('safe');
    expect(breach(decision())).toMatch(/one write at a time/);
    run.finding(null);
    expect(breach(decision())).toMatch(/frozen/);
  });

  it('with a second outcome, a process that nobody launched, or a decision after the end', () => {
    run.open('safe');
    run.finding();
    expect(breach(run.events.at(-1))).toMatch(/one outcome/);
    expect(breach({ type: 'ProcessStarted', data: { agentId: 'a', process: 2 } })).toMatch(/after its launch/);
    run.exit('a');
    run.exit('b');
    expect(breach(decision())).toMatch(/has ended/);
  });
});

it('says that the effect of an answer is unknown when keys reached its dialog too', async () => {
  const deliveries = new DeliveryHistories(wasEverUncertain);
  run.open('safe');
  run.finding();
  run.typeOver();
  await project(run, deliveries);
  expect(conclude(deliveries.all[0], { ledger: [], freezes: false })).toMatchObject({
    verdict: 'written',
    because: expect.stringContaining('which answer took effect is unknown'),
  });
});

it('sends nobody to a terminal for part of a line whose process has ended', () => {
  const history = { deliveryId: 'd', agentId: 'a', finding: { verdict: 'partial', reason: 'screen_changed' } };
  expect(conclude(history, { ledger: [], freezes: true }).next).toContain('belay attach a');
  expect(conclude(history, { ledger: [], freezes: false })).toMatchObject({
    because: expect.stringContaining('the process ended'),
    next: expect.stringMatching(/^The process that got part of it has ended.*belay resolve d/),
  });
});

it.each([
  ['its prompt waits', () => undefined, /safe to send again/],
  ['its prompt has gone', () => run.close(), /prompt .* no longer waits/],
  ['its agent is dead', () => run.exit(), /process .* has ended/],
])('advises on an answer that was not written while %s', async (_, then, advice) => {
  const deliveries = new DeliveryHistories(wasEverUncertain);
  run.open('risky');
  run.answer();
  run.finding(null);
  run.finding({ verdict: 'not_written', reason: 'fenced' });
  then();
  await project(run, deliveries);
  const [history] = deliveries.all;
  expect(conclude(history, { ledger: [], ...standingOf(history, run.state.run) }).next).toMatch(advice);
});

it('keeps an uncertain write open past the end of its run, until it is resolved', async () => {
  const open = async () => {
    const statistics = new RunStatistics();
    await project(run, statistics);
    return statistics.uncertain.map((each) => each.open);
  };
  run.open('safe');
  run.finding(null);
  run.finding();
  run.close();
  run.line();
  run.finding({ verdict: 'partial', reason: 'cut_short' });
  run.exit('a');
  run.exit('b');
  expect([run.last('RunEnded'), await open()]).toEqual([expect.anything(), [false, true]]);
  run.resolve();
  expect(await open()).toEqual([false, false]);
});

it('says what a person has answered', async () => {
  run.open('risky');
  run.answer();
  expect((await project(run, timeline)).at(-1).text).toMatch(/^Allowed by ann after .*\(.*risky\)$/);
});
