import { readFileSync } from 'node:fs';
import { planHash } from '#config/plans/read-plan';
import { tightenPlanLimits } from '#config/repository-config';
import { PlanScenario, task, validated } from '../../../test/plan-scenario.js';
import { planWrites, READER_GRANTS, WRITER_GRANTS } from '../../grants.js';
import { doubtsAbout } from '../../projections/views/describe-checks.js';
import { instructionsFor, skipsRules } from './instructions.js';
import { DEFAULT_PLAN_LIMITS } from './limits.js';

const agent = (id, more = {}) => ({ id, agent: 'codex', prompt: 'Look around', ...more });
const ON = { limits: { verify: true } };
const TASKS = [agent('a'), task('b')];
const added = (file, context = ON) => validated(file, context).tasks.filter((each) => each.added === 'verifier');

describe('the added verifier', () => {
  it('reviews all the other tasks, only reads, and is told to refute', () => {
    const plan = validated({ tasks: TASKS }, ON);
    expect(plan.tasks[2]).toMatchObject({ id: 'verify', added: 'verifier', dependsOn: ['a', 'b'], review: true });
    expect(plan.tasks[2].work).toMatchObject({
      agent: 'codex',
      prompt: expect.stringMatching(/refute[^]*Read again[^]*doubt/),
    });
    expect([planWrites(plan), planHash(plan)]).toEqual([false, planHash(validated({ tasks: TASKS }))]);
  });

  it('gets a suffix if its id is taken', () => {
    expect(added({ tasks: [agent('a'), task('Verify'), task('verify-2')] })).toMatchObject([{ id: 'verify-3' }]);
  });

  it.each([
    ['it is not turned on', { tasks: TASKS }, {}],
    ['the plan turns it off', { tasks: TASKS, verify: false }, ON],
    ['there is one task', { setup: 'x', tasks: [agent('a')] }, ON],
    ['a review follows a task', { tasks: [agent('a'), agent('b', { send_back_to: 'a' })] }, ON],
    [
      'a task says that it verifies',
      { tasks: [agent('a'), agent('b', { prompt: 'Verify it', depends_on: ['a'] })] },
      ON,
    ],
  ])('is not added if %s', (_, file, context) => expect(added(file, context)).toEqual([]));

  it('is kept by a resume, although the config no longer asks for it', () => {
    expect(added({ tasks: TASKS }, { resumed: validated({ tasks: TASKS }, ON) })).toHaveLength(1);
  });

  it('is not for a repository to turn on or off', () => {
    for (const verify of [true, false]) {
      const file = { path: '.belay.yaml', text: `plans: { verify: ${!verify} }` };
      expect(tightenPlanLimits(file, { ...DEFAULT_PLAN_LIMITS, verify })).toMatchObject({
        limits: { verify },
        notices: [expect.stringContaining('plans.verify is ignored')],
      });
    }
  });

  it.each([
    [[...'abcde'].map((id) => agent(id)), /left out: tasks has 6 tasks, and the size "small"/],
    [[task('a'), task('b')], /left out: the plan names no agent/],
  ])('is left out rather than get a plan refused, and the report says so', (tasks, why) => {
    const { view } = new PlanScenario(tasks, { limits: { verify: true, size: 'small' } });
    expect([view.tasks.length, doubtsAbout(view)]).toEqual([tasks.length, [expect.stringMatching(why)]]);
  });

  it.each([
    [{ max_tokens: 100_000 }, /left out: budget.max_tokens is 100,000, less than 3 agent tasks × 50,000/],
    [{ max_tokens: 400_000, max_tokens_per_task: 200_000 }, /left out: .*3 agent tasks × 200,000/],
  ])('is left out if %j has no room for it', (budget, why) => {
    const { tasks, adjusted } = validated({ budget, tasks: [agent('a'), agent('b')] }, ON);
    expect([tasks.length, adjusted.verifierLeftOut]).toEqual([2, expect.stringMatching(why)]);
  });

  it.each([
    ['approved', []],
    ['rejected', ['The result is not independently verified (verify: it rejected the work).']],
  ])("leaves the plan its authors' status when it has %s", (verdict, doubts) => {
    const run = new PlanScenario(TASKS, ON);
    run.says('a');
    run.exit('b');
    run.says('verify', verdict);
    expect([run.view.status, doubtsAbout(run.view)]).toEqual(['completed', doubts]);
  });
});

it('the rules of evidence go to every agent, in words that follow its grants', () => {
  const [reader, runner, writer] = [READER_GRANTS, ['read', 'command'], WRITER_GRANTS].map((grants) =>
    instructionsFor({ grants }),
  );
  for (const told of [reader, runner, writer])
    expect(told).toMatch(
      /before you answer.*file and line[^]*Not found[^]*measured[^]*still pass with[^]*lowered.*conflict/,
    );
  expect(reader).toContain('Change no file, and run only commands that read.');
  expect(runner).toContain('Change no file.');
  expect(writer).not.toContain('Change no file');
});

it.each([
  ['claude', {}, false],
  ['claude', { instructions: false }, true],
  ['generic', {}, true],
  ['generic', { review: true }, false],
  ['generic', { instructions: true }, false],
])('a task on the %s adapter with %j goes without those rules: %s', (adapter, more, skips) => {
  expect(skipsRules(validated({ tasks: [agent('a', more)] }).tasks[0], adapter)).toBe(skips);
});

it('a task without those rules is still told its cap, and to give its verdict', () => {
  const told = instructionsFor({ grants: [], skipsRules: true, maxTokens: 60_000, review: true });
  expect(told).toMatch(/^You will be stopped.*\n\nYou are reviewing.*$/);
});

it('the built-in research is three independent searches and a refutation, each told the subject, in a small plan', () => {
  const text = readFileSync(new URL('../../../../../plans/research.yaml', import.meta.url), 'utf8');
  const limits = { size: 'small', grants: ['read'], verify: true };
  const { tasks } = validated(text, { limits, params: { subject: 'the retry loop' } });
  expect(tasks.map(({ dependsOn }) => dependsOn.length)).toEqual([0, 0, 0, 3]);
  for (const { work } of tasks) expect(work.prompt).toContain('the retry loop');
  expect(() => validated(text, { limits })).toThrow('--param subject=VALUE');
});

it('a disputed timing is reported, and changes no outcome', () => {
  const run = new PlanScenario([agent('a')]);
  const conflicts = [{ name: 'TestSum', claimedMs: 100, printedMs: [4200], command: 'go test' }];
  run.facts(run.fact('TimingsDisputed', { agentId: 'a', conflicts }));
  run.says('a');
  expect([run.view.status, run.dispatched, doubtsAbout(run.view)]).toEqual([
    'completed',
    ['a'],
    ['Task a says that TestSum took 0.1 s, but `go test` printed 4.2 s.'],
  ]);
});
