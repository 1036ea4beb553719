import { ANN, notWritten, policyOf, Scenario } from '../../../test/scenario.js';
import { leftToDialogAmong } from '../record-facts.js';

let run;
beforeEach(() => (run = new Scenario()));

function answerByPolicy(subject) {
  expect(run.open(subject)).toContain('DecisionMade');
  run.finding();
}

describe('the policy', () => {
  it('detects, evaluates and decides in one commit, and names the rule', () => {
    expect(run.open('safe')).toEqual(['PromptDetected', 'PromptEvaluated', 'DecisionMade']);
    expect(run.last('DecisionMade')).toMatchObject({ decision: 'allow', by: 'policy', rule: 'safe' });
  });

  it('judges the full text, and journals only the redacted form', () => {
    run.open('bad hunter2', {
      signature: 'keyed',
      shown: { summary: 'safe', subject: 'safe [REDACTED]', toolCall: null },
    });
    expect(run.last('DecisionMade')).toMatchObject({ decision: 'deny', rule: 'bad' });
    expect(JSON.stringify(run.events)).not.toContain('hunter2');
  });

  it('leaves to the dialog, with nothing journaled, a prompt that is for it alone and that it does not answer', () => {
    expect(run.open('other', { policyOnly: true })).toEqual([]);
    expect(leftToDialogAmong(run.state.run, run.lastBatch.facts)).toEqual([run.promptId]);
    expect(run.open('safe', { policyOnly: true })).toContain('DecisionMade');
  });

  it('waits until the agent will take a key', () => {
    expect(run.open('safe', { guardMs: 300 })).toEqual(['PromptDetected', 'PromptEvaluated']);
    expect(run.pending).toBeUndefined();
    expect(run.wait(299)).toEqual([]);
    expect(run.wait(1)).toEqual(['DecisionMade']);
  });

  it('is asked again just before its decision, so two queued prompts cannot both pass a limit', () => {
    run = new Scenario({ policies: { rate_limit_per_minute: 2 } });
    answerByPolicy('safe 1');
    run.open('safe 2');
    expect(run.finding(notWritten('fenced'))).toEqual(['DeliverySettled', 'PromptEvaluated']);
    expect(run.pending.evaluation).toMatchObject({
      reason: 'rate_limit_exceeded',
      proposedAction: 'allow',
      rule: 'safe',
    });
  });

  it('leaves to a person what it was about to answer when it was replaced', () => {
    run.open('safe', { guardMs: 300 });
    expect(run.when({ type: 'ReloadPolicy', actor: ANN, policy: policyOf({ rules: [] }), tightened: [] })).toEqual([
      'PolicyReloaded',
      'PromptEvaluated',
    ]);
    expect(run.wait(300)).toEqual([]);
    run.close();
    expect(run.open('safe 2')).not.toContain('DecisionMade');
  });

  it('stops at its limit of decisions in a row, until a person decides', () => {
    run = new Scenario({ policies: { max_consecutive_auto_decisions: 2 } });
    answerByPolicy('safe 1');
    answerByPolicy('safe 2');
    run.open('safe 3');
    expect(run.pending.evaluation.reason).toBe('consecutive_auto_limit');
    run.answer();
    run.finding();
    answerByPolicy('safe 4');
  });

  it('counts its rate over a sliding minute', () => {
    run = new Scenario({ policies: { rate_limit_per_minute: 1 } });
    answerByPolicy('safe 1');
    run.wait(59_999);
    expect(run.open('safe 2')).not.toContain('DecisionMade');
    run.wait(1);
    answerByPolicy('safe 3');
  });

  it('never answers a credential prompt', () => {
    run = new Scenario({ policies: { default_action: 'deny', unanswered: { after: '1s', action: 'deny' } } });
    run.open('safe', { question: { kind: 'credential' } });
    expect(run.wait(5000)).toEqual([]);
    expect(run.pending.kind).toBe('credential');
  });

  it('leaves a dialog that outlived its answer to a person, linked to the first prompt', () => {
    answerByPolicy('safe');
    const first = run.promptId;
    run.wait(5000);
    run.open('safe', { notTakenOf: first });
    expect(run.pending).toMatchObject({
      notTakenOf: first,
      evaluation: { reason: 'answer_not_taken', automatic: false },
    });
  });
});

describe('a repeat', () => {
  it('goes to a person within two seconds of its answer, with the proposal kept', () => {
    answerByPolicy('safe');
    run.wait(1999);
    run.open('safe');
    expect(run.pending.evaluation).toMatchObject({
      reason: 'repeat_after_delivery',
      proposedAction: 'allow',
      rule: 'safe',
    });
  });

  it('is no repeat once the window has passed, or with another subject, or in another session', () => {
    answerByPolicy('safe');
    answerByPolicy('safe too');
    expect(run.open('safe', { agentId: 'b' })).toContain('DecisionMade');
    run.wait(2000);
    answerByPolicy('safe');
  });

  it('is one while the first answer is still being written', () => {
    run.open('safe');
    run.close();
    run.open('safe');
    expect(run.pending.evaluation.reason).toBe('repeat_after_delivery');
  });

  it("is one after a person's answer too", () => {
    run.open('safe', { guardMs: 300 });
    run.answer();
    run.finding();
    expect(run.open('safe')).not.toContain('DecisionMade');
  });
});

describe('a denied prompt that reaches a person', () => {
  beforeEach(() => run.ask('HoldHand'));

  it('offers deny alone, and refuses typed text', () => {
    run.open('bad');
    expect(run.pending).toMatchObject({ decisions: ['deny'], takesText: false });
    expect(run.answer({ choice: 'allow' })).toBe('unsupported_decision');
    expect(run.answer({ text: 'y' })).toBe('deny_only');
    expect(run.answer({ choice: 'deny' })).toEqual(['DecisionMade']);
  });

  it('takes typed text where the adapter has no deny, and says so in the journal', () => {
    run.open('bad', { question: { choices: [] } });
    run.answer({ text: 'no' });
    expect(run.last('DecisionMade').reason).toBe('typed_over_policy_deny');
  });
});

it('does not let a person allow what the policy is about to deny', () => {
  run.open('bad', { guardMs: 300 });
  expect(run.answer({ choice: 'allow' })).toBe('unsupported_decision');
});

describe('a prompt that nobody answers', () => {
  it('waits for ever unless the policy says otherwise', () => {
    run.open('other');
    expect(run.wait(1e10)).toEqual([]);
  });

  it('is denied by the policy after the time it sets', () => {
    run = new Scenario({ policies: { unanswered: { after: '30m', action: 'deny' } } });
    run.open('other');
    expect(run.wait(30 * 60_000 - 1)).toEqual([]);
    expect(run.wait(1)).toEqual(['DecisionMade']);
    expect(run.last('DecisionMade')).toMatchObject({ decision: 'deny', by: 'policy', reason: 'unanswered' });
  });

  it('is not denied in a held terminal, or in a dry run', () => {
    for (const dryRun of [false, true]) {
      run = new Scenario({ policies: { dry_run: dryRun, unanswered: { after: '1s', action: 'deny' } } });
      if (!dryRun) run.ask('HoldHand');
      run.open('other');
      expect(run.wait(2000)).toEqual([]);
    }
  });

  it('ends a run that has a prompt timeout', () => {
    run = new Scenario({ promptTimeoutMs: 1000 });
    run.open('other');
    expect(run.wait(1000)).toEqual(['RunEndRequested', 'StopRequested', 'StopRequested']);
    expect(run.snapshot.endReason).toBe('prompt_timeout');
  });
});

describe('notices', () => {
  const raised = () => run.notices.map(({ kind, severity, details }) => `${kind} ${severity} ${details}`);

  it('raises one for a prompt that waits on a person, and none for one that the policy answers', () => {
    answerByPolicy('safe');
    run.open('other');
    expect(raised()).toEqual(['pending_decision warning other']);
  });

  it('raises one when the policy hands a prompt back', () => {
    run.open('safe');
    run.finding(notWritten('unsupported'));
    expect(raised()).toEqual(['pending_decision warning safe']);
  });

  it('raises a critical one when a guardrail decided', () => {
    run = new Scenario({ policies: { guardrails: { blocked_patterns: ['drop'] } } });
    run.open('safe drop');
    expect(raised()).toEqual(['guardrail_blocked critical safe drop']);
  });

  it("raises none for the taking of the hand, nor a second for a person's own answer handed back", () => {
    run.open('safe', { guardMs: 300 });
    run.ask('HoldHand');
    run.answer();
    run.finding(notWritten('unsupported'));
    expect(raised()).toEqual([]);
  });
});

describe('a view', () => {
  it("escapes an agent's text and bounds it, and keeps a command's lines", () => {
    const subject = `one\ntwo\x1b[K\u202e${'x'.repeat(5000)}`;
    run.open(subject);
    expect(run.pending.subject).toMatch(/^one\ntwo[^\x1b\u202e]+$/);
    expect(run.pending.subject.length).toBeLessThanOrEqual(2100);
    expect(run.pending.summary).not.toContain('\n');
    expect(run.pending.summary.length).toBeLessThanOrEqual(140);
  });

  it('carries the tool call, bounded', () => {
    const toolCall = { name: 'mcp__notes__add', arguments: { title: 'milk', body: 'x'.repeat(5000) } };
    run.open('other', { shown: { summary: 'Use a tool', subject: toolCall.name, toolCall } });
    expect(run.pending.toolCall).toMatchObject({ name: toolCall.name, arguments: { title: 'milk' } });
    expect(run.pending.toolCall.arguments.body.length).toBeLessThan(300);
  });
});
