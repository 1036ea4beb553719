import { ANN, HOSTING, Scenario } from '../../../test/scenario.js';
import { alerts } from '../../projections/alerts.js';
import { timeline } from '../../projections/timeline.js';
import { kindOfKeys } from '../model/input.js';

const GIVEN_UP = { verdict: 'unknown', reason: 'runner_given_up' };

describe('a run whose runner is given up', () => {
  it('ends at once, also after an end that the runner never carried out, and claims nothing of its agents', () => {
    const run = new Scenario();
    run.ask('End');
    expect(run.ask('Abandon')).toEqual(['RunnerLost', 'ProcessLost', 'ProcessLost', 'RunEnded']);
    const data = run.last('RunnerLost');
    expect(data).toEqual({ hostingId: HOSTING.id, actor: ANN, givenUp: true });
    expect(timeline.handle({ type: 'RunnerLost', data }).text).toMatch(/given up by ann.*not known/);
  });

  it.each([
    ['under way', () => undefined, 'DeliverySettled'],
    ['uncertain', (run) => run.finding(null), 'DeliveryReconciled'],
  ])('leaves a write that was %s unknown, for a person to resolve', (_, then, type) => {
    const run = new Scenario();
    run.open('safe');
    then(run);
    expect(run.ask('Abandon').at(-1)).toBe('RunEnded');
    expect([run.last(type).finding, run.effects]).toEqual([GIVEN_UP, []]);
    expect(run.resolve()).toEqual(['DeliveryResolved']);
  });
});

it('journals the silence of a runner once, and shows it until the runner answers', () => {
  const run = new Scenario();
  const silence = (since) => run.when({ type: 'RecordSilence', since });
  expect([silence(null), silence(5), silence(6)]).toEqual([[], ['RunnerSilent'], []]);
  expect(run.agent.notes).toEqual([expect.stringContaining('belay end run00001 --force')]);
  expect([silence(null), run.agent.notes]).toEqual([['RunnerAnswered'], []]);
});

it('decides nothing from a journal that has lost events, and ends its run', () => {
  const run = new Scenario();
  run.open('safe', { guardMs: 100 });
  run.now += 100;
  const types = run.when({ type: 'TakeOver', outageAt: null, runnerLost: false, lostSeq: 40 });
  expect([types[0], types.includes('DecisionMade')]).toEqual(['EventsLost', false]);
  expect([run.last('RunnerLost').givenUp, run.last('RunEnded').reason]).toEqual([true, 'events_lost']);
});

describe('a fact that was refused', () => {
  const refused = (run, factType) =>
    run.facts({ type: 'Refused', factType, code: 'request_invalid', about: { agentId: 'a', process: 1 } });

  it('is journaled, and noted on its agent once', () => {
    const run = new Scenario();
    expect([refused(run, 'PromptOpened'), refused(run, 'PromptOpened')]).toEqual([['FactRefused'], ['FactRefused']]);
    expect(run.agent.notes).toEqual([expect.stringContaining('"PromptOpened" was refused')]);
  });

  it('does not leave a process that has exited alive, nor one that has started unsupervised', () => {
    const run = new Scenario({ started: false });
    expect(refused(run, 'Started')).toEqual(['FactRefused', 'StopRequested']);
    refused(run, 'Exited');
    expect(run.agent).toMatchObject({ status: 'stopped', exitCode: null });
  });
});

it('journals a terminal that cannot be read as a failure, and not as an exit', () => {
  const run = new Scenario();
  expect(run.facts(run.fact('TerminalFailed', { code: 'ENOMEM' }))).toEqual(['TerminalFailed']);
  expect(run.agent).toMatchObject({ status: 'running', notes: [expect.stringContaining('ENOMEM')] });
});

it('alerts that an agent may wait unseen: once for reports that keep being refused, and for a failed terminal', () => {
  const run = new Scenario();
  const alertFor = (fact) => {
    const before = run.state.run;
    const [type] = run.facts(fact);
    return alerts.handle({ type, data: run.last(type) }, before, run.state.run);
  };
  const refused = {
    type: 'Refused',
    factType: 'PromptOpened',
    code: 'request_invalid',
    about: { agentId: 'a', process: 1 },
  };
  const unseen = (words) => ({ kind: 'agent_unseen', agentId: 'a', details: expect.stringContaining(words) });
  expect([refused, refused, run.fact('TerminalFailed', { code: 'ENOMEM' })].map(alertFor)).toMatchObject([
    unseen('PromptOpened'),
    undefined,
    unseen('ENOMEM'),
  ]);
});

describe('a dialog that the policy denies, in a held terminal', () => {
  function held(question) {
    const run = new Scenario();
    run.ask('HoldHand');
    run.open('bad', { question });
    return run;
  }

  it.each(['y', '\r', '1', '\x1b[A', '\x1by', '\x1b[200~y\x1b[201~'])('takes no %j, not even after Esc', (keys) => {
    const run = held();
    expect(run.type({ keys: kindOfKeys(keys) })).toBe('keys_denied');
    run.typeOver();
    expect(run.type({ keys: kindOfKeys(keys) })).toBe('keys_denied');
  });

  it.each(['\x1b', '\x03', '\x1b[27u', '\x1b[I'])('takes %j', (keys) => {
    expect(held().type({ keys: kindOfKeys(keys) })).toEqual([]);
  });

  it('takes any key if Belay knows none that denies it', () => {
    expect(held({ choices: [] }).type()).toEqual([]);
  });
});
