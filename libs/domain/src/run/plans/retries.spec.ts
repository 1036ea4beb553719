import { PlanScenario } from '../../../test/plan-scenario.js';
import { hasGivenUp } from './giving-up.js';
import { instructionsFor } from './instructions.js';

const agent = (id, more) => ({ id, agent: 'claude', prompt: 'Look.', ...more });

function fails(plan, kind, agentId = 'a') {
  const failed = plan.fact('TurnFailed', { agentId, class: kind, code: 'x' });
  plan.facts(failed, plan.fact('TurnEnded', { agentId, seenBy: 'silent_hook' }));
  plan.dies(agentId);
}

function givesUp(plan) {
  plan.facts(plan.fact('TaskGaveUp'), plan.fact('TurnEnded', { seenBy: 'hook' }));
  plan.dies('a');
}

describe("an error of a task's provider", () => {
  it('that is transient earns one new process', () => {
    const plan = new PlanScenario([agent('a')], { budget: { max_retries: 3 } });
    fails(plan, 'transient');
    expect(plan.task()).toMatchObject({ status: 'running', attempts: 2 });
    fails(plan, 'transient');
    expect(plan.task()).toMatchObject({ status: 'failed', reason: 'transient', attempts: 2 });
  });

  it.each([
    ['account', 'account'],
    ['unknown', 'turn_interrupted'],
  ])('of the class %s earns none', (kind, reason) => {
    const plan = new PlanScenario([agent('a')]);
    fails(plan, kind);
    expect(plan.task()).toMatchObject({ status: 'failed', reason, attempts: 1 });
  });

  it('earns two in a plan, however many tasks fail at once', () => {
    const ids = ['a', 'b', 'c', 'd'];
    const plan = new PlanScenario(
      ids.map((id) => agent(id)),
      { budget: { max_workers: 4 } },
    );
    const failure = (agentId) => [
      plan.fact('TurnFailed', { agentId, class: 'transient', code: '429' }),
      plan.fact('Exited', { agentId, exitCode: 1, signal: null, signalled: false }),
    ];
    plan.facts(...ids.flatMap(failure));
    expect(plan.statuses).toEqual({ a: 'running', b: 'running', c: 'failed', d: 'failed' });
  });

  it.each([
    ['transient', 'transient', 2],
    ['account', 'account', 1],
    ['unknown', 'stalled', 3],
  ])('of the class %s, which the agent retries until it stalls, fails it as %s', (kind, reason, attempts) => {
    const plan = new PlanScenario([agent('a')], { budget: { max_retries: 2 } });
    while (plan.running.length > 0) {
      plan.now += plan.view.budget.stallMs;
      plan.facts(plan.fact('Silent', { error: { class: kind, code: 'x' } }));
      expect(plan.facts(plan.fact('TurnFailed', { class: kind, code: 'x' }))).toEqual([]);
      plan.dies('a');
    }
    expect([plan.task(), plan.last('TurnFailed')]).toMatchObject([{ reason, attempts }, { class: kind }]);
  });

  it('is forgotten if the agent goes on to finish', () => {
    const plan = new PlanScenario([agent('a')]);
    plan.facts(plan.fact('TurnFailed', { class: 'account', code: '401' }), plan.fact('TurnEnded', { seenBy: 'hook' }));
    plan.dies('a');
    expect(plan.task().status).toBe('succeeded');
  });
});

describe.each([
  ['transient', (plan) => fails(plan, 'transient')],
  ['incomplete', givesUp],
])('a retry after %s', (reason, fail) => {
  it.each([
    [false, 1],
    [true, 2],
  ])('is not for a writer, unless retry_safe (%s)', (retry_safe, attempts) => {
    const plan = new PlanScenario([agent('a', { writes: true, retry_safe })]);
    fail(plan);
    expect(plan.task().attempts).toBe(attempts);
  });

  it.each(['Stop', 'End'])('does not follow a %s', (type) => {
    const plan = new PlanScenario([agent('a')]);
    plan.ask(type);
    fail(plan);
    expect(plan.task()).toMatchObject({ status: 'failed', attempts: 1 });
  });

  it('leaves its reason on a task that never gets that attempt', () => {
    const plan = new PlanScenario([agent('a')], { limits: { launches: 1 } });
    fail(plan);
    expect(plan.task()).toMatchObject({ status: 'failed', reason, attempts: 1 });
  });
});

it('counts each kind of retry apart', () => {
  const plan = new PlanScenario([agent('a')]);
  fails(plan, 'transient');
  givesUp(plan);
  plan.stalls();
  expect(plan.task()).toMatchObject({ status: 'running', attempts: 4 });
});

describe('an agent that gives up', () => {
  it('has one more attempt, then fails as incomplete with its words kept, and its dependents do not run', () => {
    const plan = new PlanScenario([agent('a'), agent('b', { depends_on: ['a'], needs: 'any' })]);
    givesUp(plan);
    givesUp(plan);
    expect(plan.task()).toMatchObject({ status: 'failed', reason: 'incomplete', attempts: 2, hasOutput: true });
    expect([plan.statuses.b, plan.view.status]).toEqual(['dependency_failed', 'failed']);
  });

  it('is asked for a fixed last line', () => expect(instructionsFor({ grants: [] })).toContain('`STATUS: BLOCKED`'));

  it.each([
    ['I have no access.\n\nSTATUS: BLOCKED\n', true],
    ['No access.\n**Status: blocked.**', true],
    ['I was unable to find it, and could not continue. Not found.', false],
    ['STATUS: BLOCKED\nBut then I found a way.', false],
    ['The ticket has STATUS: BLOCKED', false],
    ['The other task said:\n> STATUS: BLOCKED', false],
  ])('is known by that line alone: %j', (text, hasSaidIt) => expect(hasGivenUp(text)).toBe(hasSaidIt));
});
