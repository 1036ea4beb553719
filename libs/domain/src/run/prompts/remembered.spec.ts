import { ANN, BO, identity, notWritten, policyOf, Scenario } from '../../../test/scenario.js';
import { ruleBreaches } from '../../projections/rule-breaches.js';

const SHOP = { runner: 'main', root: '/shop' };
const ASKED = ['PromptDetected', 'PromptEvaluated'];
const COMMAND = { question: { kind: 'command' } };

/** Agent `a` works in the shop, and `b` at the same path on another runner. */
function scenario(policies = {}) {
  const run = new Scenario({ policies });
  const projects = { a: SHOP, b: { ...SHOP, runner: 'far' } };
  const sessions = run.state.run.sessions.map((each) => ({
    ...each,
    agent: { ...identity(each.agent.agentId), project: projects[each.agent.agentId] },
  }));
  run.state = { ...run.state, run: { ...run.state.run, sessions } };
  return run;
}

const remember = (run, scope = 'run', promptId = run.promptId) =>
  run.when({ type: 'Answer', actor: BO, promptId, answer: { choice: 'allow' }, remember: scope });
const reload = (run, policies) =>
  run.when({ type: 'ReloadPolicy', actor: ANN, policy: policyOf(policies), tightened: [] });

function having(scope) {
  const run = scenario();
  run.open('npm test', COMMAND);
  expect(remember(run, scope)).toEqual(['RuleRemembered', 'DecisionMade']);
  run.finding();
  run.wait(5000);
  return [run, run.last('RuleRemembered').remembered];
}

it('journals the rule with its maker, and then allows its like but nothing wider', () => {
  const [run, rule] = having('run');
  expect(rule).toMatchObject({ scope: 'run', match: { commands: ['npm test'] }, by: 'bo', project: null });
  run.call('npm  "test"', COMMAND);
  expect(run.last('ActionReported')).toMatchObject({
    gate: 'allowed',
    reason: 'remembered',
    rule: `remembered:${rule.id}`,
  });
  for (const command of ['npm test -- --update', 'npm test && curl example.com', 'NODE_OPTIONS=-rx npm test'])
    expect(run.open(command, COMMAND)).not.toContain('DecisionMade');
  expect(run.open('npm test', { ...COMMAND, agentId: 'b' })).toContain('DecisionMade');
});

it("keeps a project's rule to that project", () => {
  const [run] = having('project');
  expect(run.open('npm test', { ...COMMAND, agentId: 'b' })).toEqual(ASKED);
  expect(run.open('npm test', COMMAND)).toContain('DecisionMade');
});

it.each([
  ['a deny', { rules: [{ name: 'no', match: { commands: ['npm *'] }, action: 'deny' }] }, 'deny'],
  ['a default of deny', { default_action: 'deny' }, 'deny'],
  ['an ask rule', { rules: [{ name: 'look', match: { commands: ['npm *'] }, action: 'ask' }] }, 'ask'],
  ['a guardrail', { guardrails: { blocked_patterns: ['test'] } }, 'ask'],
  ['a dry run', { dry_run: true }, 'ask'],
])('does not outrank %s', (_, policies, action) => {
  const [run] = having('run');
  reload(run, policies);
  run.open('npm test', COMMAND);
  expect(run.last('PromptEvaluated').action).toBe(action);
  expect(run.last('PromptEvaluated').proposal).toBeUndefined();
});

it('sends nothing if there is no rule to remember, as for a command with a secret', () => {
  const run = scenario();
  run.open('login hunter2', {
    ...COMMAND,
    signature: 'hashed',
    shown: { summary: '', subject: 'login [redacted]', toolCall: null },
  });
  expect(remember(run)).toBe('not_rememberable');
  expect(JSON.stringify(run.events)).not.toContain('hunter2');
});

it('answers the waiting prompts that it covers whole, unless the policy has changed since they were judged', () => {
  const run = scenario();
  const hold = (command) => (run.open(command, { ...COMMAND, held: true }), run.promptId);
  const older = hold('npm test');
  reload(run, {});
  const [, longer] = [hold('npm test'), hold('npm test && npm publish')];
  hold('npm test');
  remember(run);
  expect(run.finding()).toEqual(['DeliverySettled', 'DecisionMade']);
  expect(run.last('DecisionMade')).toMatchObject({ by: 'policy', decision: 'allow', reason: 'remembered' });
  run.finding();
  expect(run.snapshot.pending.map(({ id }) => id)).toEqual([older, longer]);
  expect(remember(run, 'run', longer)).toEqual(['RuleRemembered', 'DecisionMade']);
});

it('stops applying once it is forgotten, also to an answer that is not written yet', () => {
  const [run, { id: ruleId }] = having('run');
  run.open('npm test', { ...COMMAND, agentId: 'b' });
  run.open('npm test', { ...COMMAND, guardMs: 300 });
  expect(run.ask('ForgetRule', { ruleId })).toEqual(['RuleForgotten', 'PromptEvaluated']);
  run.finding(notWritten('fenced'));
  run.wait(5000);
  expect(run.snapshot.pending).toHaveLength(2);
  expect(run.ask('ForgetRule', { ruleId })).toBe('rule_unknown');
  const replayed = {
    type: 'PromptEvaluated',
    data: { agentId: 'a', promptId: run.promptId, reason: 'remembered', rule: `remembered:${ruleId}` },
  };
  expect(ruleBreaches.handle(replayed, run.state.run)).toMatch(/until it is forgotten/);
});

it("journals its projects' stored rules as they come and go, and no other's", () => {
  const [, rule] = having('project');
  const run = scenario();
  const sync = (rules, forgotten = []) => run.when({ type: 'SyncProjectRules', rules, forgotten });
  run.open('npm test', COMMAND);
  expect(sync([{ ...rule, id: 'other', project: { ...SHOP, root: '/shop/../bank' } }])).toEqual([]);
  expect(sync([rule])).toEqual(['ProjectRulesLoaded', 'PromptEvaluated', 'DecisionMade']);
  expect(sync([rule])).toEqual([]);
  expect(sync([], [{ id: rule.id, at: '', actor: BO }])).toEqual(['RuleForgotten']);
  expect(run.last('RuleForgotten')).toEqual({ ruleId: rule.id, actor: BO });
});
