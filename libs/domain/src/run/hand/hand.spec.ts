import { ANN, BO, Scenario, VIEWER } from '../../../test/scenario.js';

let run;
beforeEach(() => (run = new Scenario()));

describe('the hand', () => {
  it('belongs to one connection at a time, even of one person', () => {
    expect(run.ask('HoldHand')).toEqual(['HandTaken']);
    expect(run.ask('HoldHand', { actor: { ...ANN, connection: 'ann-2' } })).toBe('hand_held');
    expect(run.ask('ReleaseHand', { actor: BO })).toBe('not_holder');
    run.ask('ReleaseHand');
    expect(run.ask('HoldHand', { actor: BO })).toEqual(['HandTaken']);
  });

  it('is asked for, and changes hands in one commit when its holder grants it', () => {
    run.ask('HoldHand');
    expect(run.ask('RequestHand', { actor: BO })).toEqual(['HandRequested']);
    expect(run.ask('RequestHand', { actor: BO })).toEqual([]);
    expect(run.agent).toMatchObject({ holder: 'ann', handRequest: { name: 'bo' } });
    expect(run.type({ actor: BO })).toBe('not_holder');
    expect(run.ask('GrantHand', { actor: BO, to: BO.connection })).toBe('not_holder');
    expect(run.ask('GrantHand', { to: BO.connection })).toEqual(['HandReleased', 'HandTaken']);
    expect(run.agent).toMatchObject({ holder: 'bo', hand: { mode: 'hold' }, handRequest: null });
    expect(run.type()).toBe('not_holder');
  });

  it('is granted only to the one whose request is open, and not in the middle of a write', () => {
    run.ask('HoldHand');
    expect(run.ask('GrantHand', { to: BO.connection })).toBe('hand_not_requested');
    run.ask('RequestHand', { actor: BO });
    expect(run.ask('RequestHand', { actor: { ...BO, connection: 'bo-2' } })).toBe('hand_requested');
    expect(run.ask('GrantHand', { to: 'bo-2' })).toBe('hand_not_requested');
    run.type();
    expect(run.ask('GrantHand', { to: BO.connection })).toBe('decision_in_flight');
  });

  it('stays with its holder when a request is declined, withdrawn or left for 30 seconds', () => {
    const outlast = () => [1, 2, 3, 4, 5].map(() => (run.wait(6000), run.ask('RenewHand')));
    run.ask('HoldHand');
    for (const [reason, close] of [
      ['declined', () => run.ask('DeclineHand')],
      ['withdrawn', () => run.ask('ReleaseHand', { actor: BO })],
      ['lapsed', outlast],
    ]) {
      run.ask('RequestHand', { actor: BO });
      close();
      expect(run.last('HandRequestClosed')).toMatchObject({ reason, requester: BO });
      expect(run.agent).toMatchObject({ holder: 'ann', handRequest: null });
    }
  });

  it('is simply taken when it is asked for while free, but never by a viewer', () => {
    expect(run.ask('RequestHand', { actor: VIEWER })).toBe('read_only_actor');
    expect(run.ask('RequestHand')).toEqual(['HandTaken']);
  });

  it('does not change with the process', () => {
    run.ask('HoldHand');
    run.ask('Restart');
    run.exit();
    run.facts(run.started());
    expect(run.agent).toMatchObject({ process: 2, holder: 'ann' });
  });

  it('is a lease that lapses, with an event, within ten seconds of its last renewal', () => {
    run.ask('HoldHand');
    run.wait(6000);
    run.ask('RenewHand');
    expect(run.wait(6000)).toEqual([]);
    expect(run.wait(3000)).toEqual(['HandReleased']);
    expect(run.last('HandReleased').reason).toBe('lease_expired');
  });

  it('turns an automatic prompt into an ask, for good', () => {
    run.open('safe', { guardMs: 300 });
    expect(run.ask('HoldHand')).toEqual(['HandTaken', 'PromptEvaluated']);
    run.ask('ReleaseHand');
    expect(run.wait(300)).toEqual([]);
    expect(run.pending.evaluation).toMatchObject({ reason: 'operator_attached', proposedAction: 'allow' });
  });

  it('lets an answer that is already journaled go on', () => {
    run.open('safe');
    expect(run.ask('HoldHand')).toEqual(['HandTaken']);
  });

  it('makes an ask of a prompt that is raised while it is held', () => {
    run.ask('HoldHand');
    run.open('safe');
    expect(run.pending.evaluation.reason).toBe('operator_attached');
  });

  it('makes an ask of a prompt that was on its way in while it came and went, but not of a later one', () => {
    const opened = run.opened('safe 1');
    run.wait(1);
    run.ask('HoldHand');
    run.ask('ReleaseHand');
    run.facts(opened);
    expect(run.pending.evaluation.reason).toBe('operator_attached');
    expect(run.open('safe 2')).toContain('DecisionMade');
  });

  it('leaves any operator free to decide', () => {
    run.ask('HoldHand');
    run.open('other');
    expect(run.answer({ choice: 'allow' }, BO)).toEqual(['DecisionMade']);
  });
});

describe('keys', () => {
  it('are refused for the first reason that holds, in a fixed order', () => {
    run.open('safe');
    run.ask('HoldHand');
    expect(run.type()).toBe('decision_in_flight');
    run.ask('HoldHand', { agentId: 'b' });
    run.ask('Stop', { agentId: 'b' });
    expect(run.type({ agentId: 'b' })).toBe('line_unavailable');
    run.finding(null);
    run.ask('Stop');
    expect(run.type()).toBe('delivery_uncertain');
    expect(run.type({ actor: BO })).toBe('not_holder');
    run.journalFailed = true;
    expect(run.type({ actor: BO })).toBe('audit_unavailable');
    run.draining = true;
    expect(run.type({ actor: BO })).toBe('runtime_stopped');
  });

  it('are refused when nobody holds the hand', () => {
    expect(run.type()).toBe('not_holder');
  });

  it('are never journaled, but have the slot until they return', () => {
    run.ask('HoldHand');
    expect(run.type()).toEqual([]);
    run.ask('ReleaseHand');
    run.wait(1);
    expect(run.open('safe')).not.toContain('DecisionMade');
    expect(run.answer()).toBe('decision_in_flight');
    expect(run.keysReturn()).toEqual(['DecisionMade']);
  });

  it('give the prompt to the terminal, so nobody answers it through us', () => {
    run.open('other');
    run.typeOver();
    expect(run.pending).toMatchObject({ decisions: [], takesText: false, evaluation: { reason: 'typed_at_terminal' } });
    expect(run.answer()).toBe('typed_at_terminal');
  });

  it('are journaled as an answer of unknown choice once the prompt closes, which starts the count again', () => {
    run = new Scenario({ policies: { max_consecutive_auto_decisions: 1 } });
    run.open('safe 1');
    run.finding();
    run.open('safe 2');
    run.typeOver();
    expect(run.close()).toEqual(['PromptAnsweredAtTerminal']);
    expect(run.last('PromptAnsweredAtTerminal')).not.toHaveProperty('decision');
    expect(run.open('safe 3')).toContain('DecisionMade');
  });

  it('count as an answer for the repeat guard', () => {
    run.open('safe', { guardMs: 300 });
    run.typeOver();
    run.close();
    run.open('safe');
    expect(run.pending.evaluation.reason).toBe('repeat_after_delivery');
  });

  it('keep the policy from a prompt that they reached while it was being taken in', () => {
    const opened = run.opened('safe');
    expect(run.facts(opened, run.fact('PromptTypedOver', { promptId: opened.promptId, actor: ANN }))).not.toContain(
      'DecisionMade',
    );
    expect(run.pending.status).toBe('typed_at_terminal');
  });

  it("that are only the terminal's replies need the hand and the slot, but never take the hand", () => {
    expect(run.type({ keys: 'report', chat: true })).toBe('not_holder');
    run.ask('HoldHand');
    run.open('other');
    run.type({ keys: 'report' });
    expect(run.answer()).toBe('decision_in_flight');
    run.keysReturn('report');
    expect(run.answer()).toEqual(['DecisionMade']);
  });
});

describe('chatting', () => {
  const chat = (keys = 'typing') => run.type({ keys, chat: true });

  it('takes the hand with a key, and gives it back with Enter', () => {
    expect(chat()).toEqual(['HandTaken']);
    run.keysReturn();
    expect(chat('typing_with_enter')).toEqual([]);
    expect(run.keysReturn('typing_with_enter')).toEqual(['HandReleased']);
  });

  it('gives it back after two seconds of quiet', () => {
    chat();
    run.keysReturn();
    expect(run.wait(1999)).toEqual([]);
    expect(run.wait(1)).toEqual(['HandReleased']);
  });

  it('gives it back when a dialog opens, so that the policy sees the dialog', () => {
    chat();
    run.keysReturn();
    expect(run.open('safe')).toEqual(['HandReleased', 'PromptDetected', 'PromptEvaluated', 'DecisionMade']);
  });

  it('drops keys until the policy has answered', () => {
    run.open('safe', { guardMs: 5000 });
    run.wait(4000);
    expect(chat()).toBe('keys_dropped');
    run.wait(1000);
    run.finding();
    expect(chat()).toEqual(['HandTaken']);
  });

  it('drops the rest of a sentence at a dialog that asks, however long the sentence is', () => {
    run.open('other');
    for (let key = 0; key < 10; key++) {
      run.wait(400);
      expect(chat()).toBe('keys_dropped');
    }
    run.wait(500);
    expect(chat()).toEqual(['HandTaken']);
  });

  it('is not dropped at a program that merely waits for keys', () => {
    run.open('other', { question: { silent: true } });
    expect(chat()).toEqual(['HandTaken']);
  });

  it('cannot take a hand that someone else holds', () => {
    run.ask('HoldHand', { actor: BO });
    expect(chat()).toBe('not_holder');
  });
});

describe('a resize', () => {
  it("is the holder's, or while nobody holds the hand that of whoever started the run, and needs no slot", () => {
    run.open('safe');
    expect(run.ask('Resize')).toEqual([]);
    expect(run.ask('Resize', { actor: BO })).toBe('not_holder');
    run.ask('HoldHand', { actor: BO });
    expect(run.ask('Resize', { actor: BO })).toEqual([]);
    expect(run.ask('Resize')).toBe('not_holder');
  });

  it('is refused while the run ends', () => {
    run.when({ type: 'End', actor: ANN });
    expect(run.ask('Resize')).toBe('runtime_stopped');
  });
});

it('lets a front end have attaching journaled, and nothing that the core says', () => {
  expect(run.ask('RecordEntry', { entry: 'TerminalAttached' })).toEqual(['TerminalAttached']);
  expect(run.ask('RecordEntry', { entry: 'DecisionMade' })).toBe('unsupported_entry');
});
