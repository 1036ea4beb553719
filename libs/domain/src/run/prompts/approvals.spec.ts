import { ANN, BO, notWritten, policyOf, Scenario } from '../../../test/scenario.js';
import { ruleBreaches } from '../../projections/rule-breaches.js';

const TWO = { name: 'two', match: { questions: ['deploy*'] }, action: 'ask', approvals: 2 };
const [ALLOW, DENY] = [{ choice: 'allow' }, { choice: 'deny' }];
const under = (...rules) => new Scenario({ policies: { rules } });
const reload = (run, ...rules) =>
  run.when({ type: 'ReloadPolicy', actor: ANN, policy: policyOf({ rules }), tightened: [] });

function waiting() {
  const run = under(TWO);
  expect(run.open('deploy?')).toEqual(['PromptDetected', 'ApprovalsRequired', 'PromptEvaluated']);
  return run;
}

it('allows after two different people, and journals each', () => {
  const run = waiting();
  expect(run.answer(ALLOW, ANN)).toEqual(['ApprovalGiven']);
  expect(run.pending).toMatchObject({ status: 'pending', takesText: false, approvals: { needed: 2, by: ['ann'] } });
  expect(run.answer(ALLOW, BO)).toEqual(['ApprovalGiven', 'DecisionMade']);
  expect(run.last('DecisionMade')).toMatchObject({ decision: 'allow', actor: BO });
});

it.each([
  ['on another connection', { ...ANN, connection: 'ann-2' }, 'already_approved'],
  ['in other letter case', { ...BO, name: 'ANN' }, 'already_approved'],
  ["with the owner's token", { ...BO, name: 'owner', unixUser: { uid: 1, name: 'ann' } }, 'already_approved'],
  ['from a notice', { ...BO, notice: { id: 'n', webhook: 'phone', by: 'button' } }, 'approver_unnamed'],
])('does not count the same person %s', (_, actor, refusal) => {
  const run = waiting();
  run.answer(ALLOW, ANN);
  expect(run.answer(ALLOW, actor)).toBe(refusal);
});

it('ends with one deny, even if that was not written', () => {
  const run = waiting();
  run.answer(ALLOW, ANN);
  expect(run.answer(DENY, ANN)).toEqual(['DecisionMade']);
  run.finding(notWritten('not_accepted'));
  expect(run.answer(ALLOW, BO)).toBe('unsupported_decision');
  expect(run.answer(DENY, BO)).toEqual(['DecisionMade']);
});

it('lets an allow that was not written be sent again', () => {
  const run = waiting();
  run.answer(ALLOW, ANN);
  run.answer(ALLOW, BO);
  run.finding(notWritten('not_accepted'));
  expect(run.answer(ALLOW, BO)).toEqual(['DecisionMade']);
});

it('takes no text, no line, no remembering, and no key but one that cancels', () => {
  const run = waiting();
  expect(run.answer({ text: 'y' })).toBe('approvals_needed');
  expect(run.line('y')).toBe('line_prompt_pending');
  expect(run.ask('Answer', { promptId: run.promptId, answer: ALLOW, remember: 'run' })).toBe('not_rememberable');
  run.wait(1000);
  expect(run.type({ chat: true })).toBe('approvals_needed');
  run.ask('HoldHand');
  expect(run.type({ keys: 'typing_with_enter' })).toBe('approvals_needed');
  expect(run.type({ keys: 'cancel' })).toEqual([]);
});

it('keeps its need through a reload that drops the rule, and gains it from one that adds it', () => {
  const [loosened, tightened] = [waiting(), under()];
  reload(loosened);
  tightened.open('deploy?');
  reload(tightened, TWO);
  expect([loosened.answer(), tightened.answer()]).toEqual([['ApprovalGiven'], ['ApprovalGiven']]);
});

it("answers the agent's own dialog about a call that two allowed, and not about one that one allowed", () => {
  const dialogAfter = (run) => {
    run.finding();
    return run.open('deploy?', { action: { id: run.promptId, isWhole: true } });
  };
  const [two, one] = [under(TWO), under({ ...TWO, approvals: 1 })];
  for (const run of [two, one]) run.call('deploy?');
  for (const run of [two, one]) run.answer(ALLOW, ANN);
  two.answer(ALLOW, BO);
  reload(one, TWO);
  expect(dialogAfter(two)).toContain('DecisionMade');
  expect(dialogAfter(one)).toEqual(['PromptDetected', 'ApprovalsRequired', 'PromptEvaluated']);
});

it.each([
  ['terraform apply', 2],
  ['git push && terraform apply', 2],
  ['sudo terraform apply -auto-approve', 2],
  ['terraform "$STEP"', 2],
  ['"$TOOL" apply', 2],
  ['terraform apply; terraform destroy', 3],
  ['terraform apply -target=docs && git push', undefined],
  ['terraform plan', undefined],
  ['git push', undefined],
])('for %j needs %s', (command, needed) => {
  const rule = (name, action, approvals) => ({ name, match: { commands: [name] }, action, approvals });
  const run = under(
    rule('terraform apply -target=docs', 'allow'),
    rule('git push *', 'ask'),
    rule('terraform *', 'ask'),
    rule('terraform apply *', 'ask', 2),
    ...(needed === 3 ? [rule('terraform destroy *', 'ask', 3)] : []),
  );
  run.open(command, { question: { kind: 'command' } });
  expect(run.pending.approvals?.needed).toBe(needed);
});

it('has verify refuse an allow by one, and two approvals by the same person', () => {
  const run = waiting();
  run.answer(ALLOW, ANN);
  const about = { agentId: 'a', promptId: run.promptId, actor: ANN };
  const breach = (type, data) => ruleBreaches.handle({ type, data: { ...about, ...data } }, run.state.run);
  expect(breach('DecisionMade', { decision: 'allow', by: 'human' })).toMatch(/several people/);
  expect(breach('DecisionMade', { decision: 'ask', by: 'human' })).toMatch(/several people/);
  expect(breach('DecisionMade', { decision: 'allow', by: 'policy', reason: 'already_allowed' })).toMatch(/repeats/);
  expect(breach('ApprovalGiven')).toMatch(/another/);
  expect(breach('ApprovalsRequired', { needed: 1 })).toMatch(/fewer/);
  expect([breach('ApprovalGiven', { actor: BO }), breach('DecisionMade', { decision: 'deny', by: 'human' })]).toEqual([
    undefined,
    undefined,
  ]);
});

it.each([
  [{ ...TWO, action: 'allow' }, /approvals.*only for a rule with `action: ask`/],
  [{ ...TWO, approvals: 0 }, /approvals/],
])('refuses the rule %j', (rule, message) => {
  expect(() => policyOf({ rules: [rule] })).toThrow(message);
});
