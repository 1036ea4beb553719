import { ANN, notWritten, policyOf, Scenario } from '../../../test/scenario.js';
import { ruleBreaches } from '../../projections/rule-breaches.js';
import { whyAsked } from '../../reasons.js';
import { pendingEffectsOf } from '../pending-effects.js';

const HOOKS = ['one', 'two'].map((name) => ({ name, event: 'before_allow', agent: null }));
const PASS = { passed: ['one', 'two'], veto: null };
const vetoed = (outcome = 'failed', output = 'Not today.') => ({
  passed: ['one'],
  veto: { hook: 'two', outcome, exitCode: null, output },
});
const COMMAND = { question: { kind: 'command' } };

const scenario = (policies = {}) => new Scenario({ hooks: HOOKS, policies });
const requests = (run) => pendingEffectsOf(run.state.run).map(({ request }) => request);
const checked = (run, hooks, promptId = run.promptId) => run.facts(run.fact('PromptChecked', { promptId, hooks }));
const again = (run, hooks, call = run.lastBatch.facts[0]) => run.facts({ ...call, hooks });

describe('a prompt', () => {
  it.each([
    ['a dialog', 'safe', {}],
    ['a held request', 'safe', { held: true }],
    ['a request that only the policy may answer', 'safe', { policyOnly: true }],
    ['a connection', 'a.test:443', { held: true, question: { kind: 'network' } }],
  ])('is allowed only once every hook has passed it: %s', (_, subject, fields) => {
    const run = scenario(
      subject === 'safe' ? {} : { rules: [{ name: 'safe', match: { hosts: ['a.test'] }, action: 'allow' }] },
    );
    expect(run.open(subject, fields)).toEqual(['PromptDetected', 'PromptEvaluated']);
    expect([run.wait(60_000), run.pending]).toEqual([[], undefined]);
    expect(requests(run)).toEqual([
      { id: run.promptId, hooks: ['one', 'two'], rule: 'safe', reason: 'rule_match', unasked: false },
    ]);
    expect(checked(run, PASS)).toEqual(['HooksPassed', 'DecisionMade']);
    expect(requests(run)).toEqual([]);
  });

  it.each([
    [vetoed(), 'Hook "two" vetoed this: Not today.'],
    [vetoed('timed_out', ''), 'Hook "two" did not answer in time.'],
    [vetoed('not_started', 'No such file.'), 'Hook "two" could not be started: No such file.'],
    [{ passed: ['one'], veto: null }, 'Hook "two" gave no result.'],
  ])('goes to a person after %j, and no later pass changes that', (result, words) => {
    const run = scenario();
    run.open('safe');
    expect([checked(run, result), checked(run, PASS)]).toEqual([['PromptEvaluated'], []]);
    expect([whyAsked(run.pending.evaluation), run.notices.length]).toEqual([words, 1]);
    expect(run.answer()).toEqual(['DecisionMade']);
  });

  it.each(['bad', 'careful', 'other'])('"%s" is not shown to the hooks, and a pass does not allow it', (subject) => {
    const run = scenario();
    run.open(subject);
    expect([requests(run), checked(run, PASS)]).toEqual([[], []]);
    expect(run.last('DecisionMade')?.decision).toBe(subject === 'bad' ? 'deny' : undefined);
  });

  it('waits for the hooks when a newly remembered rule releases it', () => {
    const run = scenario();
    run.open('npm test', { ...COMMAND, held: true });
    const waiting = run.promptId;
    run.open('npm test', { ...COMMAND, held: true });
    run.when({ type: 'Answer', actor: ANN, promptId: run.promptId, answer: { choice: 'allow' }, remember: 'run' });
    expect(run.finding()).toEqual(['DeliverySettled']);
    expect(requests(run)).toMatchObject([{ id: waiting, reason: 'remembered' }]);
    checked(run, vetoed(), waiting);
    expect([run.pending.evaluation.reason, run.pending.proposal]).toEqual(['hook_veto', undefined]);
  });

  it("keeps a veto that came while a person's answer was out, if that was not written", () => {
    const run = scenario();
    run.open('safe');
    run.answer();
    checked(run, vetoed());
    expect(run.finding(notWritten('not_accepted'))).toEqual(['DeliverySettled', 'PromptEvaluated']);
    expect(whyAsked(run.pending.evaluation)).toMatch(/not ready.* Hook "two" vetoed/);
  });

  it("goes to a person if the hooks' result is lost", () => {
    const run = scenario();
    run.open('safe');
    run.facts({
      type: 'Refused',
      factType: 'PromptChecked',
      code: 'internal_error',
      about: { agentId: 'a', process: 1 },
    });
    expect(run.pending.evaluation.veto).toMatchObject({ outcome: 'unknown' });
  });
});

describe('a tool call', () => {
  it.each([
    ['safe', 'allowed'],
    ['other', 'unasked'],
  ])('"%s" is released as %s only after the pass, and uses none of the limits', (subject, gate) => {
    const run = scenario();
    expect([run.call(subject), run.released]).toEqual([['CallSentToHooks'], []]);
    expect(requests(run)).toMatchObject([{ id: run.promptId, unasked: gate === 'unasked' }]);
    expect([again(run, PASS), run.released]).toEqual([['HooksPassed', 'ActionReported'], [run.promptId]]);
    expect([run.last('ActionReported').gate, run.session().automaticInARow, requests(run)]).toEqual([gate, 0, []]);
  });

  it('is held for a person after a veto, whose allow no hook can veto again', () => {
    const run = scenario();
    run.call('npm test', COMMAND);
    again(run, vetoed());
    expect([again(run, PASS), run.released]).toEqual([[], []]);
    expect(run.pending).toMatchObject({ held: true, evaluation: { reason: 'hook_veto', veto: { hook: 'two' } } });
    expect(run.pending.proposal).toBeUndefined();
    run.answer();
    run.finding();
    expect(run.open('npm test', { ...COMMAND, action: { id: run.promptId, isWhole: true } })).toContain('DecisionMade');
  });

  it('is denied by a rule that came while the hooks ran', () => {
    const run = scenario();
    run.call('safe');
    const rules = [{ name: 'new', match: { questions: ['safe'] }, action: 'deny' }];
    run.when({ type: 'ReloadPolicy', actor: ANN, policy: policyOf({ rules }), tightened: [] });
    again(run, PASS);
    expect([run.released, run.last('DecisionMade').decision]).toEqual([[], 'deny']);
  });

  it('is not released by a pass that nobody asked for, or that comes after its end', () => {
    const run = scenario();
    expect([run.call('safe', { hooks: PASS }), run.released]).toEqual([[], []]);
    run.call('safe');
    const [call] = run.lastBatch.facts;
    run.facts(run.fact('CallEnded', { actionId: run.promptId, outcome: 'not_run', exitCode: null }));
    expect([requests(run), again(run, PASS, call), run.released]).toEqual([[], [], []]);
  });
});

it('`verify` refuses a journal in which something went ahead without the pass', () => {
  const run = scenario();
  run.open('safe');
  const decided = { agentId: 'a', promptId: run.promptId, decision: 'allow', by: 'policy', reason: 'rule_match' };
  const released = { agentId: 'a', actionId: 'run00001-9', gate: 'unasked' };
  expect(ruleBreaches.handle({ type: 'DecisionMade', data: decided }, run.state.run)).toMatch(/gate hook/);
  expect(ruleBreaches.handle({ type: 'ActionReported', data: released }, run.state.run)).toMatch(/gate hook/);
});

it('only a run with gate hooks has an event that earlier releases refuse', () => {
  const types = (hooks) => new Scenario({ hooks }).startEvents.map(({ type }) => type);
  expect(types(HOOKS)).toContain('HooksRequired');
  expect(types([{ name: 'later', event: 'after_task', agent: null }])).toEqual(types([]));
});
