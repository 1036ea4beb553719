import { ISOLATION, PlanScenario, task, validated } from '../../../test/plan-scenario.js';
import { doubtsAbout } from '../../projections/views/describe-checks.js';

const onBranch = (branch = null, more = {}) =>
  new PlanScenario([task('a')], {
    isolation: ISOLATION,
    record: { name: 'My fix!', base: 'abc', delivery: { branch } },
    ...more,
  });
const writes = { id: 'a', shell: 'a' };

describe("a plan's work", () => {
  it('is committed once its tasks have ended, and the plan ends only after that', () => {
    const run = onBranch('fix/login');
    expect(run.orders).toEqual([]);
    run.exit('a');
    expect([run.view.status, run.orders[0].request.names]).toEqual([
      'not_finished',
      ['fix/login', 'belay/my-fix-run00001', 'belay-my-fix-run00001'],
    ]);
    run.facts(run.fact('WorkCommitted', { branch: null, problem: null }));
    expect([run.view.status, doubtsAbout(run.view)]).toEqual(['completed', []]);
  });

  it.each([
    ['a branch', 'partial', 'fix/login', {}, {}],
    ['a setup', 'partial', null, { setup: 'x' }, {}],
    ['a task that can send work back', 'partial', null, {}, { send_back_to: 'a' }],
    ['only what release 0.1.0 had', 'completed', null, {}, {}],
    ["only the operator's verifier", 'completed', null, { limits: { verify: true } }, {}],
  ])('that gets no branch heads the report, and leaves a plan with %s %s', (_, status, branch, options, more) => {
    const tasks = [
      { id: 'a', agent: 'claude', prompt: 'Look.' },
      { ...task('b'), ...more },
    ];
    const record = { base: 'abc', delivery: { branch } };
    const run = new PlanScenario(tasks, { isolation: ISOLATION, record, ...options });
    for (let id; ([id] = run.running), id;) {
      if (run.task(id).kind === 'command') run.exit(id);
      else run.says(id, run.task(id).review && 'approved');
    }
    run.facts(run.fact('WorkCommitted', { branch: null, problem: 'the disk is full' }));
    expect([run.view.status, doubtsAbout(run.view)]).toEqual([
      status,
      [expect.stringContaining('only in the worktree')],
    ]);
  });

  it('heads the report if its name was taken', () => {
    const run = onBranch('fix/login');
    run.exit('a');
    run.facts(run.fact('WorkCommitted', { branch: { name: 'belay/x', changes: [] }, problem: null }));
    expect(doubtsAbout(run.view)).toEqual(['The name fix/login was taken, so the work is on the branch belay/x.']);
  });

  it('never has the name that was asked for while it is unfinished', () => {
    const run = onBranch('fix/login');
    run.exit('a', 1);
    expect(run.orders[0].request.names[0]).toBe('belay/my-fix-run00001-unfinished');
  });

  it('is not waited for where the runner makes no branches', () => {
    const run = onBranch(null, { record: { base: 'abc' } });
    run.exit('a');
    expect(run.view).toMatchObject({ status: 'completed', committed: null });
  });

  it.each(['-x', 'a b', 'a..b', 'a/', '.a', 'a.lock', 'HEAD', 'refs/heads/main', '$(x)'])(
    'cannot go to %s',
    (branch) => {
      expect(() => validated({ branch, tasks: [writes] })).toThrow(/branch is .* must be a name such as/);
    },
  );

  it('has no branch if it only reads', () => {
    expect(() => validated({ branch: 'x', tasks: [task('a')] })).toThrow(/branch is for a plan that writes/);
  });
});

describe('setup', () => {
  const TASKS = [task('setup'), { ...task('b'), needs: 'any' }, task('c', 'b')];
  const options = { setup: 'npm ci', budget: { max_workers: 2 } };

  it('runs alone and first, under an id of its own, and briefs nobody', () => {
    const run = new PlanScenario(TASKS, options);
    expect(run.running).toEqual(['setup-2']);
    run.lag = true;
    run.exit('setup-2');
    run.keep('setup-2');
    expect(run.orders).toMatchObject([
      { agentId: 'setup', dependencies: [] },
      { agentId: 'b', dependencies: [] },
    ]);
  });

  it('lets no task start if it fails', () => {
    const run = new PlanScenario(TASKS, options);
    run.exit('setup-2', 1);
    expect([run.view.status, run.dispatched]).toEqual(['failed', ['setup-2']]);
  });

  it('does not make a plan partial by succeeding', () => {
    const run = new PlanScenario([task('a')], options);
    run.exit('setup');
    run.exit('a', 1);
    expect(run.view.status).toBe('failed');
  });

  it('stays within the grants of the config', () => {
    const grantsWithin = (...grants) =>
      validated({ setup: 'x', tasks: [task('a')] }, { limits: { grants } }).tasks[0].grants;
    expect(grantsWithin('read', 'edit', 'command')).toEqual(['read', 'edit', 'command']);
    expect(() => grantsWithin('read')).toThrow(/setup asks for edit, command/);
  });
});
