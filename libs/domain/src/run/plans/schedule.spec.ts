import { nextAdvanceAt } from '../advance.js';
import { evolve } from '../evolve/evolve.js';
import { describeStatus } from '../../projections/views/describe-status.js';
import { PlanScenario, task } from '../../../test/plan-scenario.js';
import { ANN, HOSTING, Scenario, VIEWER } from '../../../test/scenario.js';
import { effectiveWorkers } from './limits.js';
import { taskReasonInWords } from '../../reasons.js';

const workers = (max_workers, more) => ({ budget: { max_workers, ...more } });
const agent = (id, ...depends_on) => ({ id, agent: 'claude', prompt: 'Go', depends_on });
const DIAMOND = [task('a'), task('b', 'a'), task('c', 'a'), task('d', 'b', 'c')];

describe('scheduling', () => {
  it.each([
    [1, 64, 1],
    [8, 1, 2],
    [8, 4, 2],
    [8, 7, 5],
    [16, 64, 16],
  ])('%i workers on %i cores leave two cores free, but are never cut below two: %i', (wanted, cpus, expected) => {
    expect(effectiveWorkers(wanted, cpus)).toBe(expected);
  });

  it('one worker takes the tasks strictly in order, and no two overlap', () => {
    const run = new PlanScenario([task('a'), task('b', 'a'), task('c')]);
    for (const id of ['a', 'b', 'c']) {
      expect(run.running).toEqual([id]);
      run.exit(id);
    }
    expect(run.view.status).toBe('completed');
  });

  it('a task waits for all its dependencies and for a free worker', () => {
    const run = new PlanScenario([...DIAMOND, task('e', 'a')], workers(2));
    const after = (id) => (run.exit(id), run.running);
    expect([run.running, after('a'), after('b'), after('c')]).toEqual([['a'], ['b', 'c'], ['c', 'e'], ['d', 'e']]);
  });

  it('a failure never stops independent tasks', () => {
    const run = new PlanScenario([task('a'), task('b'), task('c')], workers(2));
    run.exit('a', 1);
    expect(run.statuses).toEqual({ a: 'failed', b: 'running', c: 'running' });
  });

  it("a plan's state is a fold of its events, and each end names its task, attempts and duration", () => {
    const run = new PlanScenario([task('a'), task('b')]);
    const [begun, from] = [run.state.run, run.events.length];
    run.now += 700;
    run.exit('a', 3);
    run.exit('b');
    expect(run.events.slice(from).reduce((state, event) => evolve(state, event, run.now), begun)).toEqual(
      run.state.run,
    );
    expect(run.events.filter(({ type }) => type === 'TaskEnded').map(({ data }) => data)).toMatchObject([
      { agentId: 'a', status: 'failed', exitCode: 3, attempts: 1, durationMs: 700 },
      { agentId: 'b', status: 'succeeded', exitCode: 0, attempts: 1, durationMs: 0 },
    ]);
  });

  it('a dispatch is journaled before its launch, and nothing is dispatched while the journal is down', () => {
    const run = new PlanScenario([task('a'), task('b')], { lag: true });
    expect(run.events.map(({ type }) => type)).toEqual(['TaskDispatched', 'LaunchRequested']);
    run.facts(run.started('a'));
    run.journalFailed = true;
    expect([run.exit('a'), run.wait(1000), run.dispatched]).toEqual(['audit_unavailable', 'audit_unavailable', ['a']]);
  });

  it('a new supervisor adopts a running task, and does not launch it again', () => {
    const run = new PlanScenario([task('a')]);
    expect([run.when({ type: 'TakeOver', outageAt: null, runnerLost: false }), run.effects]).toEqual([
      ['EpochTaken'],
      [],
    ]);
    run.exit('a');
    expect([run.dispatched, run.view.status]).toEqual([['a'], 'completed']);
  });

  it('a lost runner fails what was running, cancels the rest and ends the plan', () => {
    const run = new PlanScenario([task('a'), task('b')]);
    run.when({ type: 'RecordRunnerLost', hostingId: HOSTING.id });
    expect(run.view.tasks).toMatchObject([
      { status: 'failed', reason: 'runner_lost', exitCode: null },
      { status: 'cancelled', reason: 'runner_lost' },
    ]);
    expect(run.last('RunEnded')).toEqual({ reason: 'runner_lost', plan: 'failed' });
  });

  it('a kept task is not launched, and still briefs what depends on it', () => {
    const run = new PlanScenario(DIAMOND, { ...workers(2), kept: ['a'], lag: true });
    const dependencies = [{ taskId: 'a', isComplete: true, hasOutput: true }];
    expect(run.orders).toMatchObject(['b', 'c'].map((agentId) => ({ type: 'launch', agentId, dependencies })));
  });

  it.each(['Start', 'Restart'])('only its plan launches a task, so %s is refused', (type) => {
    const run = new PlanScenario([task('a'), task('b')]);
    expect([run.ask(type), run.ask(type, { agentId: 'b' })]).toEqual(['task_of_plan', 'task_of_plan']);
  });

  it('the cap on launches allows exactly its number, retries included', () => {
    const ids = Array.from({ length: 300 }, (_, at) => `t${at}`);
    const run = new PlanScenario(
      ids.map((id) => task(id)),
      { ...workers(16, { max_wall_seconds: 9999 }), limits: { size: 'unrestricted' } },
    );
    run.stalls('t0');
    while (run.running[0]) run.exit(run.running[0]);
    expect([run.dispatched.length, run.state.run.plan.launches]).toEqual([200, 200]);
    expect(run.view.cutByBudget).toEqual(ids.slice(199));
    expect(run.task('t299')).toMatchObject({ status: 'budget_exhausted', reason: 'launch_cap', attempts: 0 });
  });
});

describe('pause and stop', () => {
  it('a pause holds new dispatches only, until it is lifted', () => {
    const run = new PlanScenario([task('a'), task('b')]);
    expect([run.control('Pause'), run.control('Pause'), run.running]).toEqual([['PlanPaused'], [], ['a']]);
    run.exit('a');
    expect(run.statuses).toEqual({ a: 'succeeded', b: 'queued' });
    expect(run.control('Unpause')).toEqual(['PlanUnpaused', 'TaskDispatched', 'LaunchRequested']);
  });

  it('a stop works while paused, clears the pause, and ends the plan once its processes are gone', () => {
    const run = new PlanScenario([task('a'), task('b')]);
    run.control('Pause');
    run.control('End');
    expect([run.view.paused, run.view.status, run.effects]).toEqual([false, 'not_finished', ['stop a']]);
    run.dies('a');
    expect([run.statuses, run.view.status]).toEqual([{ a: 'cancelled', b: 'cancelled' }, 'cancelled']);
  });

  it('a shutdown cancels, and waits for the processes', () => {
    const run = new PlanScenario([task('a'), task('b')]);
    expect(run.facts({ type: 'RunnerShuttingDown' })).not.toContain('RunEnded');
    run.dies('a');
    expect(run.view.tasks.map(({ status, reason }) => `${status} ${reason}`)).toEqual(
      Array(2).fill('cancelled runner_shutdown'),
    );
  });

  it('only an operator pauses, and only a plan', () => {
    expect(new PlanScenario([task('a')]).when({ type: 'Pause', actor: VIEWER })).toBe('read_only_actor');
    expect(new Scenario().when({ type: 'Pause', actor: ANN })).toBe('not_a_plan');
  });

  it('a kill that failed is no stop: the task runs on, and its own exit counts', () => {
    const run = new PlanScenario([task('a')]);
    run.ask('Stop');
    expect([run.facts(run.fact('Survived')), run.running]).toEqual([['StopFailed'], ['a']]);
    run.exit('a');
    expect(run.statuses).toEqual({ a: 'succeeded' });
  });
});

describe('the wall', () => {
  const wall = (count = 1) => workers(count, { max_wall_seconds: 10 });

  it.each([1, 4])('stops dispatch and ends running tasks, with %i workers, and is told from a stop', (count) => {
    const ids = ['a', 'b', 'c', 'd', 'e'];
    const run = new PlanScenario(
      ids.map((id) => task(id)),
      wall(count),
    );
    expect(nextAdvanceAt(run.state)).toBe(run.now + 10_000);
    expect(run.wait(9999)).toEqual([]);
    run.wait(1);
    for (const id of run.running) run.dies(id);
    expect(run.view.tasks).toMatchObject(
      ids.map((_, at) => ({ status: at < count ? 'cancelled' : 'budget_exhausted', reason: 'wall_expired' })),
    );
    expect([run.last('RunEnded'), run.view.cutByBudget]).toEqual([{ reason: 'wall_expired', plan: 'cancelled' }, ids]);
  });

  it('is spent by a task that runs through a pause, and not by a paused plan that is idle', () => {
    const run = new PlanScenario([task('a'), task('b')], wall());
    run.control('Pause');
    run.now += 4000;
    run.exit('a');
    expect([run.wait(3_600_000), nextAdvanceAt(run.state)]).toEqual([[], undefined]);
    run.control('Unpause');
    expect(nextAdvanceAt(run.state)).toBe(run.now + 6000);
  });

  it('is not reset by a new supervisor', () => {
    const run = new PlanScenario([task('a')], wall());
    run.now += 7000;
    run.when({ type: 'TakeOver', outageAt: null, runnerLost: false });
    expect(nextAdvanceAt(run.state)).toBe(run.now + 3000);
  });

  it('keeps running while a prompt waits on a person', () => {
    const run = new PlanScenario([task('a')], wall());
    run.open('other');
    expect([run.task().status, run.wait(10_000)]).toEqual(['waiting', ['RunEndRequested', 'StopRequested']]);
  });
});

describe('the stall limit', () => {
  const stall = (more) => workers(2, { stall_seconds: 30, max_retries: 0, ...more });

  it('ends only the silent task, as failed', () => {
    const run = new PlanScenario([task('a'), task('b')], stall());
    run.stalls('a');
    expect(run.view.tasks).toMatchObject([
      { status: 'failed', reason: 'stalled', exitCode: null },
      { status: 'running' },
    ]);
  });

  it('does not count the time in the queue', () => {
    const run = new PlanScenario([task('a'), task('b', 'a')], stall());
    run.now += 100_000;
    run.exit('a');
    expect([run.silentFor(29_999, 'b'), run.silentFor(1, 'b')]).toEqual([[], ['StopRequested']]);
  });

  it('is suspended while a prompt waits on a person, and starts from zero afterwards', () => {
    const run = new PlanScenario([task('a')], stall());
    run.open('other');
    expect(run.silentFor(600_000)).toEqual([]);
    run.close();
    expect([run.silentFor(29_999), run.silentFor(1)]).toEqual([[], ['StopRequested']]);
  });

  it('is suspended while someone holds the terminal, and starts from zero afterwards', () => {
    const run = new PlanScenario([task('a')], stall());
    run.ask('HoldHand');
    for (let second = 0; second < 60; second++) expect([run.silentFor(1000), run.ask('RenewHand')]).toEqual([[], []]);
    run.ask('ReleaseHand');
    expect([run.silentFor(29_999), run.silentFor(1)]).toEqual([[], ['StopRequested']]);
  });

  it('tries again to stop a task that survived', () => {
    const run = new PlanScenario([task('a')], stall());
    run.silentFor(30_000);
    run.facts(run.fact('Survived'));
    expect(run.silentFor(1000)).toEqual(['StopRequested']);
  });
});

describe('retries', () => {
  it('an ordinary failure is a result, and is not retried', () => {
    const run = new PlanScenario([task('a')], workers(1, { max_retries: 3 }));
    run.exit('a', 1);
    expect([run.dispatched, run.view.status]).toEqual([['a'], 'failed']);
  });

  it.each([
    [undefined, 2],
    [0, 1],
    [3, 4],
  ])('with max_retries %s a stall gets %i attempts, whose durations add up', (max_retries, attempts) => {
    const run = new PlanScenario([task('a')], workers(1, { max_retries }));
    while (run.running.length > 0) run.stalls();
    expect(run.task()).toMatchObject({ status: 'failed', reason: 'stalled', attempts, durationMs: attempts * 180_000 });
  });

  it.each([
    [false, 1],
    [true, 2],
  ])('a task that writes, with retry_safe %s, gets %i attempts', (retry_safe, attempts) => {
    const run = new PlanScenario([{ id: 'a', shell: 'make', retry_safe }]);
    while (run.running.length > 0) run.stalls();
    expect(run.task().attempts).toBe(attempts);
  });

  it('a retry waits until the process before it is gone', () => {
    const run = new PlanScenario([task('a')], workers(2));
    run.silentFor(180_000);
    run.facts(run.fact('Survived'));
    expect([run.wait(60_000), run.dispatched]).toEqual([[], ['a']]);
  });

  it.each([
    ['the plan is stopped', (run) => run.control('End')],
    ['the task is stopped', (run) => run.ask('Stop')],
    ['the wall runs out', (run) => run.wait(3_600_000)],
  ])('no retry starts if %s while a stalled task is ending, and it stays failed', (_, act) => {
    const run = new PlanScenario([task('a')]);
    run.silentFor(180_000);
    act(run);
    run.dies('a');
    expect(run.task()).toMatchObject({ status: 'failed', reason: 'stalled', attempts: 1 });
  });
});

describe('outcomes', () => {
  it('a task that failed by itself stays failed when a stop lands at the same moment', () => {
    const run = new PlanScenario([task('a')]);
    run.control('End');
    run.exit('a', 2);
    expect(run.task()).toMatchObject({ status: 'failed', exitCode: 2 });
  });

  it('a task that exits 0 on being stopped is cancelled, with no exit code', () => {
    const run = new PlanScenario([task('a')]);
    run.ask('Stop');
    run.dies('a', { exitCode: 0, signal: null });
    expect(run.task()).toMatchObject({ status: 'cancelled', reason: 'stopped', exitCode: null });
  });

  it('a task that was killed from outside has failed, and its absent exit code is not shown as 0', () => {
    const run = new PlanScenario([task('a')]);
    run.facts(run.fact('Exited', { exitCode: null, signal: 'SIGKILL', signalled: false }));
    expect([run.task().exitCode, taskReasonInWords(run.task())]).toEqual([null, 'ended by a signal']);
  });

  it('a launch that fails is a failed attempt', () => {
    const run = new PlanScenario([task('a')], { lag: true });
    run.facts(run.fact('NotStarted', { message: 'no such program' }));
    expect(run.task()).toMatchObject({ status: 'failed', reason: 'launch_failed', attempts: 1 });
  });

  it("an interactive agent succeeds with its turn's end, is then stopped, and fails if it exits before", () => {
    const run = new PlanScenario([agent('a'), agent('b')]);
    expect(run.facts(run.fact('TurnEnded', { seenBy: 'hook' }))).toEqual(['TurnEnded', 'StopRequested']);
    run.dies('a');
    run.exit('b', 0);
    expect(run.view.tasks).toMatchObject([{ status: 'succeeded' }, { status: 'failed', reason: 'exited_early' }]);
  });

  it('an agent that survives the stop after its turn is stopped again', () => {
    const run = new PlanScenario([agent('a')]);
    run.facts(run.fact('TurnEnded', { seenBy: 'hook' }));
    expect(run.facts(run.fact('Survived'))).toEqual(['StopFailed', 'StopRequested']);
  });

  it('a turn that ended on a denial is no success', () => {
    const run = new PlanScenario([agent('a')]);
    run.open('bad');
    run.finding();
    run.facts(run.fact('TurnEnded', { seenBy: 'hook' }));
    run.dies('a');
    expect(run.task()).toMatchObject({ status: 'failed', reason: 'denied' });
  });

  it('every dependency must succeed by default, and a skip names its blockers and carries on down', () => {
    const run = new PlanScenario([...DIAMOND, task('e', 'd')], workers(2));
    run.exit('a');
    run.exit('b', 1);
    run.exit('c');
    expect(run.view.tasks.slice(3)).toMatchObject([
      { status: 'dependency_failed', blockers: ['b'], attempts: 0 },
      { status: 'dependency_failed', blockers: ['d'], attempts: 0 },
    ]);
    expect(run.snapshot.agents.map(describeStatus).slice(0, 4)).toEqual([
      'succeeded',
      'failed (exit code 1)',
      'succeeded',
      'skipped (blocked by b)',
    ]);
  });

  describe('with `needs: any`', () => {
    function afterAFailure(end) {
      const run = new PlanScenario([task('a'), task('b'), { ...task('c', 'a', 'b'), needs: 'any' }], workers(2));
      run.exit('a', 1);
      run.lag = true;
      end(run);
      return run;
    }
    const cancel = (chars) => (run) => [run.ask('Stop', { agentId: 'b' }), run.dies('b'), run.keep('b', chars)];

    it.each([
      ['succeeded', (run) => [run.exit('b'), run.keep('b')], true],
      ['was cancelled with output', cancel(5), false],
    ])('a task runs if one dependency %s, and is not told what a failed one printed', (_, end, isComplete) => {
      expect(afterAFailure(end).orders).toMatchObject([{ agentId: 'c', dependencies: [{ taskId: 'b', isComplete }] }]);
    });

    it.each([
      ['failed too', (run) => run.exit('b', 1)],
      ['was cancelled without output', cancel(0)],
    ])('it is skipped if the other %s', (_, end) => {
      expect(afterAFailure(end).task('c')).toMatchObject({ status: 'dependency_failed', blockers: ['a', 'b'] });
    });
  });

  it('an output is kept once the outcome is final, and never for a failure', () => {
    const run = new PlanScenario([task('a'), task('b')], workers(2));
    run.lag = true;
    expect(run.effects).toEqual([]);
    run.exit('a', 1);
    run.exit('b');
    expect([run.effects, run.view.status]).toEqual([['keepOutput b'], 'not_finished']);
  });

  const ENDS = {
    S: (run, id) => run.exit(id),
    F: (run, id) => run.exit(id, 1),
    C: (run, agentId) => [run.ask('Stop', { agentId }), run.dies(agentId)],
  };
  it.each([
    ['completed', 'if every task succeeded', 'SS'],
    ['partial', 'if one succeeded and one failed', 'SF'],
    ['partial', 'if one succeeded and one was cancelled', 'SC'],
    ['cancelled', 'if none succeeded or failed', 'CC'],
    ['failed', 'if one failed and one was cancelled', 'FC'],
  ])('a plan is %s %s, and not finished before', (status, _, [first, second]) => {
    const run = new PlanScenario([task('a'), task('b')]);
    ENDS[first](run, 'a');
    expect(run.view.status).toBe('not_finished');
    ENDS[second](run, 'b');
    expect(run.view.status).toBe(status);
  });
});

describe('the report', () => {
  it('gives a diamond of four equal tasks a ceiling of 1.33, beside the time that it really took', () => {
    const run = new PlanScenario(DIAMOND);
    for (const id of 'abcd') {
      run.now += 1000;
      run.exit(id);
    }
    expect(run.view).toMatchObject({
      sequentialMs: 4000,
      criticalPathMs: 3000,
      criticalPath: ['a', 'b', 'd'],
      elapsedMs: 4000,
    });
    expect(run.view.speedUpCeiling.toFixed(2)).toBe('1.33');
  });

  it('divides by no empty path', () => {
    const run = new PlanScenario([task('a')]);
    run.exit('a');
    expect(run.view).toMatchObject({ criticalPath: [], speedUpCeiling: null });
  });
});
