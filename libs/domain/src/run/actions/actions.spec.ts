import { ANN, notWritten, policyOf, Scenario } from '../../../test/scenario.js';
import { Actions } from '../../projections/actions.js';
import { denialOf } from '../deliveries/denial.js';
import { replay } from '../evolve/evolve.js';

const HELD = ['ActionReported', 'PromptDetected', 'PromptEvaluated'];
const about = (id, isWhole = true) => ({ action: { id, isWhole } });

function actionsOf(run) {
  const actions = new Actions();
  let state;
  for (const [index, event] of [...run.startEvents, ...run.events].entries()) {
    const envelope = { ...event, runId: 'run00001', seq: index + 1, at: new Date(run.now).toISOString() };
    actions.handle(envelope, state, (state = replay(state, envelope)));
  }
  return actions.all;
}

const end = (run, actionId, outcome, exitCode = null) =>
  run.facts(run.fact('CallEnded', { actionId, outcome, exitCode }));

describe('a tool call', () => {
  it.each([
    ['safe', 'allowed'],
    ['other', 'unasked'],
  ])('that is %s is journaled as %s, and released', (subject, gate) => {
    const run = new Scenario();
    expect(run.call(subject)).toEqual(['ActionReported']);
    expect([run.last('ActionReported').gate, run.released]).toEqual([gate, [run.promptId]]);
  });

  it('is released again, and not journaled again, when its report is repeated', () => {
    const run = new Scenario();
    run.call('other');
    expect([run.when(run.lastBatch), run.released]).toEqual([[], [run.promptId]]);
  });

  it('is vetoed by a deny, also while a person holds the terminal', () => {
    const run = new Scenario();
    run.ask('HoldHand');
    expect([run.call('bad'), run.released]).toEqual([[...HELD, 'DecisionMade'], []]);
    expect(run.last('DecisionMade')).toMatchObject({ decision: 'deny', by: 'policy', rule: 'bad' });
  });

  it('is never a repeat', () => {
    const run = new Scenario();
    for (let time = 0; time < 3; time++) {
      run.call('safe');
      expect(run.open('safe', about(run.promptId)).at(-1)).toBe('DecisionMade');
      run.finding();
    }
  });

  it('is not released while its agent is being stopped', () => {
    const run = new Scenario();
    run.ask('Stop');
    expect([run.call('safe'), run.released]).toEqual([['ActionReported'], []]);
  });

  it('is only recorded if the agent does not wait', () => {
    const run = new Scenario();
    expect(run.call('bad', { waits: false })).toEqual(['ActionReported']);
    expect(run.last('ActionReported')).toMatchObject({ gate: 'observed', proposedAction: 'deny', rule: 'bad' });
  });

  it('waits with "unasked: ask" if no rule covers it', () => {
    const run = new Scenario({ policies: { unasked: 'ask' } });
    expect([run.call('safe'), run.call('other'), run.released]).toEqual([['ActionReported'], HELD, []]);
  });

  it('is left to the agent by a default deny, which is for what the agent asks', () => {
    const run = new Scenario({ policies: { default_action: 'deny' } });
    expect(run.call('other')).toEqual(['ActionReported']);
    run.open('other', about(run.promptId));
    expect(run.last('DecisionMade')).toMatchObject({ decision: 'deny', reason: 'default_action' });
  });
});

describe('several held calls', () => {
  it('wait together beside a dialog, and are answered in any order, one write at a time', () => {
    const run = new Scenario();
    const ids = [() => run.call('careful 1'), () => run.open('other'), () => run.call('careful 2')].map(
      (open) => (open(), run.promptId),
    );
    expect(run.snapshot.pending.map(({ id, held }) => [id, held])).toEqual([
      [ids[0], true],
      [ids[1], false],
      [ids[2], true],
    ]);
    expect(run.answer()).toEqual(['DecisionMade']);
    run.promptId = ids[0];
    expect(run.answer()).toBe('decision_in_flight');
    run.finding();
    expect(run.answer()).toEqual(['DecisionMade']);
  });

  it('are vetoed one after another', () => {
    const run = new Scenario();
    run.call('bad 1');
    expect(run.call('bad 2')).toEqual(HELD);
    expect(run.finding()).toEqual(['DeliverySettled', 'DecisionMade']);
  });

  it('are all withdrawn when the process ends', () => {
    const run = new Scenario();
    run.call('careful 1');
    run.call('careful 2');
    expect(run.exit()).toEqual(['PromptWithdrawn', 'PromptWithdrawn', 'ProcessExited']);
    expect(actionsOf(run)).toMatchObject(Array(2).fill({ verdict: 'denied', by: null }));
  });
});

describe("the agent's own question about a call that a person has allowed", () => {
  function allowed(policies) {
    const run = new Scenario({ policies });
    run.call('careful');
    run.answer();
    run.finding();
    return [run, run.promptId];
  }

  it('needs no second answer, and the call stays one story', () => {
    const [run, id] = allowed();
    run.open('careful', about(id));
    expect(run.last('DecisionMade')).toMatchObject({ decision: 'allow', reason: 'already_allowed' });
    run.finding();
    end(run, id, 'failed', 3);
    expect(actionsOf(run)).toMatchObject([{ verdict: 'allowed', by: 'ann', outcome: 'failed', exitCode: 3 }]);
  });

  it.each([
    ['asks for more than the call said', (id) => about(id, false)],
    ['is not exact', (id) => ({ ...about(id), question: { exact: false } })],
    ['is about no known call', () => ({})],
  ])('goes to a person if it %s', (_, fields) => {
    const [run, id] = allowed();
    expect(run.open('careful', fields(id))).toEqual(['PromptDetected', 'PromptEvaluated']);
  });

  it('is denied if the policy has come to deny it', () => {
    const [run, id] = allowed();
    const rules = [{ name: 'now', match: { questions: ['careful'] }, action: 'deny' }];
    run.when({ type: 'ReloadPolicy', actor: ANN, policy: policyOf({ rules }), tightened: [] });
    run.open('careful', about(id));
    expect(run.last('DecisionMade')).toMatchObject({ decision: 'deny', rule: 'now' });
  });
});

describe("a call's story", () => {
  it.each([
    ['succeeded', 'allowed'],
    ['not_run', 'denied'],
    ['unknown', 'unknown'],
  ])('takes a choice at the terminal, after which it is %s, for %s', (outcome, verdict) => {
    for (const endsFirst of [false, true]) {
      const run = new Scenario();
      run.call('other');
      const id = run.promptId;
      run.open('other', about(id));
      run.typeOver();
      const steps = [() => run.close(), () => end(run, id, outcome)];
      for (const step of endsFirst ? steps.reverse() : steps) step();
      expect(actionsOf(run)).toMatchObject([{ verdict, by: 'ann', atTerminal: true }]);
    }
  });

  it('waits again after an answer that was not written', () => {
    const run = new Scenario();
    run.call('careful');
    run.answer();
    run.finding(notWritten('fenced'));
    expect(actionsOf(run)).toMatchObject([{ verdict: 'waiting', by: null }]);
  });

  it('shows a denied call that ran all the same', () => {
    const run = new Scenario();
    run.call('bad');
    run.finding();
    end(run, run.promptId, 'not_run');
    end(run, run.promptId, 'succeeded', 0);
    expect(actionsOf(run)).toMatchObject([{ verdict: 'denied', outcome: 'succeeded' }]);
  });

  it('is told of a prompt that came with no call', () => {
    const run = new Scenario();
    run.open('safe');
    expect(actionsOf(run)).toMatchObject([{ tool: null, verdict: 'allowed', by: 'policy', rule: 'safe' }]);
  });
});

describe('a denial', () => {
  const policy = policyOf({ rules: [{ name: 'no', match: { commands: ['x'] }, action: 'deny', reason: 'Use y.' }] });

  it("gives the rule's name and reason, or the person's words", () => {
    expect(denialOf(policy, { by: 'policy', rule: 'no', reason: 'rule_match' }).message).toMatch(/"no": Use y\.$/);
    expect(denialOf(policy, { by: 'human', rule: null }, 'Not today.').message).toMatch(/: Not today\.$/);
  });

  it.each([
    [{ choice: 'allow' }, 'why'],
    [{ choice: 'deny' }, ' '],
    [{ choice: 'deny' }, 'two\nlines'],
  ])('alone takes a reason, of one line: %j with %j is refused', (answer, words) => {
    const run = new Scenario();
    run.call('careful');
    expect(run.when({ type: 'Answer', actor: ANN, promptId: run.promptId, answer, words })).toBe('reason_invalid');
  });
});

describe('a gate', () => {
  function launched(gate, policies) {
    const run = new Scenario({ started: false, policies });
    run.facts({ ...run.started(), coverage: 'screen', gate });
    return run;
  }

  it('counts only once it has proved itself', () => {
    const run = launched('awaited');
    expect(run.agent).toMatchObject({ coverage: 'screen', awaitsGate: true });
    run.facts(run.fact('GateProved'));
    expect(run.agent).toMatchObject({ coverage: 'actions', awaitsGate: false, notes: [] });
  });

  it('that is missing or silent has the denies named that will not hold', () => {
    const silent = launched('awaited');
    silent.facts(silent.fact('GateSilent', { message: 'No hook.' }));
    for (const { agent } of [launched('missing'), silent]) expect(agent.notes.at(-1)).toMatch(/will not hold.*"bad"/);
  });

  it('that is silent stops the agent, if the policy requires one', () => {
    const run = launched('awaited', { require_gate: true });
    expect(run.facts(run.fact('GateSilent', { message: 'No hook.' }))).toEqual(['CoverageChanged', 'StopRequested']);
  });
});

it("does not repeat a person's allow at a dialog once the call that they allowed has ended", () => {
  const run = new Scenario();
  run.call('careful');
  const actionId = run.promptId;
  run.answer();
  run.finding();
  run.open('careful', { action: { id: actionId, isWhole: true }, guardMs: 300 });
  expect(run.last('PromptEvaluated').reason).toBe('already_allowed');
  run.facts(run.fact('CallEnded', { actionId, outcome: 'succeeded', exitCode: 0 }));
  expect(run.wait(300)).toEqual(['PromptEvaluated']);
  expect(run.pending.evaluation).toMatchObject({ automatic: false, reason: 'allowed_call_ended' });
});
