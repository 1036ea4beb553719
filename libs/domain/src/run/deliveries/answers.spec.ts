import { ANN, BO, notWritten, Scenario, VIEWER } from '../../../test/scenario.js';

let run;
beforeEach(() => (run = new Scenario()));

describe('people', () => {
  it.each(['Answer', 'SendLine', 'Start', 'Stop', 'Restart', 'End', 'Thaw', 'Resolve', 'HoldHand', 'Type', 'Resize'])(
    'refuses %s to a viewer before any other check',
    (type) => {
      run.journalFailed = run.draining = true;
      expect(run.ask(type, { actor: VIEWER, agentId: 'nobody' })).toBe('read_only_actor');
    },
  );

  it('names the person on their decision and on its delivery, however that ends', () => {
    run.open('other');
    run.answer({ choice: 'deny' }, BO);
    run.finding(null);
    expect(run.last('DecisionMade')).toMatchObject({ decision: 'deny', by: 'human', actor: BO });
    expect(run.last('DeliverySettled')).toMatchObject({ outcome: 'fallback_delivery_uncertain', actor: BO });
  });

  it("names nobody on the policy's events", () => {
    run.events = [];
    run.open('safe');
    run.finding();
    expect(run.events.map(({ type, data }) => [type, 'actor' in data])).toEqual([
      ['PromptDetected', false],
      ['PromptEvaluated', false],
      ['DecisionMade', false],
      ['DeliverySettled', false],
    ]);
  });

  it('names the person on lines, stops and starts', () => {
    run.line('hello', { actor: BO });
    run.finding();
    run.ask('Stop', { actor: BO });
    run.exit();
    run.ask('Start', { actor: BO });
    for (const type of ['LineAccepted', 'DeliverySettled', 'StopRequested', 'LaunchRequested'])
      expect(run.last(type).actor).toBe(BO);
  });

  it('refuses an unknown agent, and a run that has ended', () => {
    expect(run.ask('Stop', { agentId: 'c' })).toBe('agent_unknown');
    run.exit('a');
    run.exit('b');
    expect(run.ask('Start')).toBe('run_stale');
    expect(run.line()).toBe('run_stale');
  });

  it('takes only a choice that the prompt offers', () => {
    run.open('other', { question: { choices: ['deny'] } });
    expect(run.answer({ choice: 'allow' })).toBe('unsupported_decision');
    expect(run.answer({ choice: 'deny' })).toEqual(['DecisionMade']);
  });

  it('journals typed text as an ask, never as the allow that it may look like', () => {
    run.open('other');
    run.answer({ text: 'allow' });
    expect(run.last('DecisionMade').decision).toBe('ask');
  });

  it('keeps typed text, and its length, out of every event', () => {
    const journalAfter = (text) => {
      const other = new Scenario();
      other.open('other');
      other.answer({ text });
      other.finding();
      other.line(text);
      other.finding();
      return other.events;
    };
    expect(journalAfter('hunter2')).toEqual(journalAfter('something quite different'));
  });

  it.each([
    ['', 'empty_decision'],
    ['   ', 'empty_decision'],
    ['y\r', 'answer_invalid'],
    ['a\nb', 'answer_invalid'],
    ['\x1b[A', 'answer_invalid'],
    ['\u009b1', 'answer_invalid'],
    ['\ud800', 'answer_invalid'],
  ])('refuses the typed answer %j as %s', (text, refusal) => {
    run.open('other');
    expect(run.answer({ text })).toBe(refusal);
  });

  it('counts the limit of a typed answer in bytes', () => {
    run.open('other');
    expect(run.answer({ text: `${'é'.repeat(2048)}x` })).toBe('answer_invalid');
    expect(run.answer({ text: 'é'.repeat(2048) })).toEqual(['DecisionMade']);
  });

  it('refuses typed text at a menu, whose default its Enter would pick', () => {
    run.open('other', { question: { takesText: false } });
    expect(run.answer({ text: 'no' })).toBe('unsupported_decision');
  });

  it('writes exactly one of two racing answers', () => {
    run.open('other');
    expect(run.answer({ choice: 'allow' }, ANN)).toEqual(['DecisionMade']);
    expect(run.answer({ choice: 'deny' }, BO)).toBe('decision_in_flight');
    run.finding();
    expect(run.answer({ choice: 'deny' }, BO)).toBe('decision_stale');
  });

  it('keeps a prompt listed until its delivery is journaled', () => {
    run.open('other');
    run.answer();
    expect(run.pending.status).toBe('delivering');
    run.finding();
    expect(run.pending).toBeUndefined();
  });
});

describe('lines', () => {
  it.each(['', ' ', 'two\nlines', '\x1b[201~', 'x'.repeat(4097)])(
    'refuses a line that is blank, long or not plain (%#)',
    (text) => {
      expect(run.line(text)).toBe('line_invalid');
    },
  );

  it('refuses a line while a prompt waits', () => {
    run.open('other');
    expect(run.line()).toBe('line_prompt_pending');
  });

  it('takes a line while the program waits with no question', () => {
    run.open('other', { question: { silent: true } });
    expect(run.line()).toEqual(['LineAccepted']);
  });

  it('refuses a line while the hand is held, or the process is not running', () => {
    run.ask('HoldHand');
    expect(run.line()).toBe('line_unavailable');
    run.ask('Stop', { agentId: 'b' });
    expect(run.line('hello', { agentId: 'b' })).toBe('line_unavailable');
  });
});

describe('one write at a time', () => {
  it('tells a person what has the slot', () => {
    run.line();
    run.open('other');
    expect(run.answer()).toBe('line_in_flight');
    expect(run.line()).toBe('line_in_flight');
    run.finding();
    run.answer();
    expect(run.line()).toBe('decision_in_flight');
  });

  it("makes the policy's answer wait its turn", () => {
    run.line();
    expect(run.open('safe')).toEqual(['PromptDetected', 'PromptEvaluated']);
    expect(run.finding()).toEqual(['DeliverySettled', 'DecisionMade']);
  });

  it('keeps the slot through a withdrawal, while the prompt is shown answered at once', () => {
    run.open('other');
    run.answer();
    run.close();
    expect(run.last('PromptWithdrawn').reason).toBe('closed_during_answer');
    expect(run.pending).toBeUndefined();
    expect(run.open('safe')).not.toContain('DecisionMade');
    expect(run.finding()).toContain('DecisionMade');
  });

  it('keeps the slot through an exit', () => {
    run.open('safe');
    run.exit();
    expect(run.ask('Start')).toBe('decision_in_flight');
    run.finding();
    expect(run.ask('Start')).toEqual(['LaunchRequested']);
  });
});

describe('a write whose outcome is unknown', () => {
  beforeEach(() => {
    run.open('safe 1');
    run.finding(null);
  });

  it('freezes its session, and no other', () => {
    expect(run.agent).toMatchObject({ frozen: true, frozenBy: 'delivery_uncertain' });
    expect(run.answer()).toBe('delivery_uncertain');
    expect(run.line()).toBe('delivery_uncertain');
    expect(run.open('safe 2', { agentId: 'b' })).toContain('DecisionMade');
  });

  it('freezes whatever became of its prompt', () => {
    run.close();
    expect(run.open('safe 2')).not.toContain('DecisionMade');
    expect(run.answer()).toBe('delivery_uncertain');
  });

  it('is shown to a person, and is asked about but never sent again', () => {
    expect(run.pending).toMatchObject({ status: 'uncertain', evaluation: { automatic: false } });
    expect(run.wait(60_000)).toEqual([]);
    expect(run.effects).toEqual(['inquire a']);
  });

  it("is thawed by the runner's proof that it was written", () => {
    expect(run.finding()).toEqual(['DeliveryReconciled']);
    expect(run.agent.frozen).toBe(false);
    expect(run.pending).toBeUndefined();
  });

  it('is decided anew once the runner proves that it never went out', () => {
    const first = run.last('DecisionMade').deliveryId;
    expect(run.finding(notWritten('fenced'))).toEqual(['DeliveryReconciled', 'DecisionMade']);
    expect(run.last('DecisionMade').deliveryId).not.toBe(first);
  });

  it('stays frozen after a partial write, until an operator resolves it', () => {
    run.finding({ verdict: 'partial', reason: 'cut_short' });
    expect(run.agent.frozen).toBe(true);
    expect(run.resolve()).toEqual(['DeliveryResolved']);
    expect(run.last('DeliveryResolved').actor).toBe(BO);
    expect(run.agent.frozen).toBe(false);
    expect(run.answer()).toBe('decision_stale');
  });

  it('cannot be resolved while the runner may still write it', () => {
    expect(run.resolve()).toBe('delivery_not_fenced');
    run.exit();
    expect(run.resolve()).toEqual(['DeliveryResolved']);
  });

  it('is no longer a freeze once the process is gone, but holds back the next until the runner has answered', () => {
    run.ask('Stop');
    run.exit();
    expect(run.agent.frozen).toBe(false);
    expect(run.ask('Start')).toBe('delivery_uncertain');
    run.finding({ verdict: 'unknown', reason: 'attempt_without_result' });
    expect(run.ask('Start')).toEqual(['LaunchRequested']);
  });

  it('can be resolved after its run has ended', () => {
    run.finding({ verdict: 'unknown', reason: 'attempt_without_result' });
    run.exit('a');
    expect(run.exit('b')).toContain('RunEnded');
    expect(run.resolve()).toEqual(['DeliveryResolved']);
  });
});

describe('an answer that certainly was not written', () => {
  it('goes back to a person without the answer that could not be encoded, and freezes nothing', () => {
    run.open('safe');
    run.finding(notWritten('unsupported'));
    expect(run.last('DeliverySettled').outcome).toBe('fallback_unsupported');
    expect(run.pending).toMatchObject({
      decisions: ['deny'],
      evaluation: { automatic: false, proposedAction: 'allow' },
    });
    expect(run.agent.frozen).toBe(false);
    expect(run.answer({ choice: 'allow' })).toBe('unsupported_decision');
  });

  it('withdraws a prompt that the runner found gone', () => {
    run.open('safe');
    expect(run.finding(notWritten('prompt_gone'))).toEqual(['DeliverySettled', 'PromptWithdrawn']);
    expect(run.last('DeliverySettled').outcome).toBe('fallback_stale');
  });

  it.each(['paths_changed', 'not_accepted', 'ledger_failed'])('is left to a person after %s', (reason) => {
    run.open('safe');
    expect(run.finding(notWritten(reason))).toEqual(['DeliverySettled', 'PromptEvaluated']);
    expect(run.pending.evaluation.reason).toBe(reason);
  });

  it('is not decided again by the policy if the hand came and went meanwhile', () => {
    run.open('safe');
    run.ask('HoldHand');
    run.ask('ReleaseHand');
    expect(run.finding(notWritten('fenced'))).not.toContain('DecisionMade');
    expect(run.pending.evaluation.reason).toBe('operator_attached');
  });
});

describe('withdrawals', () => {
  it('never makes a prompt pending whose withdrawal is already known', () => {
    const opened = run.opened('safe');
    expect(run.facts(opened, run.fact('PromptClosed', { promptId: opened.promptId }))).toEqual([
      'PromptDetected',
      'PromptWithdrawn',
    ]);
    expect(run.notices).toEqual([]);
  });

  it('lets nobody act on a withdrawn prompt', () => {
    run.open('safe', { guardMs: 300 });
    run.close();
    expect(run.answer()).toBe('decision_stale');
    expect(run.ask('HoldHand')).toEqual(['HandTaken']);
    expect(run.wait(300)).toEqual([]);
  });

  it('takes a resent fact only once', () => {
    run.open('safe');
    run.finding();
    expect(run.when(run.lastBatch)).toEqual([]);
  });
});

it('sends a line once when its request arrives twice, and sends the same words again for a new request', () => {
  const sender = new Scenario();
  expect(sender.line('hello', { requestId: 'one' })).toEqual(['LineAccepted']);
  sender.finding();
  expect(sender.line('hello', { requestId: 'one' })).toBe('line_repeated');
  expect(sender.line('hello', { requestId: 'two' })).toEqual(['LineAccepted']);
});
