import { PlanScenario, task, validated } from '../../../test/plan-scenario.js';
import { ANN } from '../../../test/scenario.js';
import { briefingOf } from './briefing.js';
import { lastWordsIn } from './last-words.js';
import { identityText } from './resume.js';
import { verdictIn } from './verdict.js';

const agent = (id, more = {}) => ({ id, agent: 'claude', prompt: id, ...more });
const review = (more = {}) => agent('review', { send_back_to: 'fix', ...more });
const TWO = { budget: { max_workers: 2 } };

describe('a verdict', () => {
  it.each([
    ['Looks right.\nVERDICT: APPROVE', 'approved'],
    ['**Verdict:** approved.\n\n', 'approved'],
    ['One bug.\n```\nVERDICT: REJECT\n```', 'rejected'],
    ['VERDICT: APPROVE\nOn second thought:\n## Verdict: rejected', 'rejected'],
    ['REQUEST CHANGES. Do not merge', undefined],
    ['VERDICT: APPROVE\nBut do not merge it.', undefined],
    ['> VERDICT: APPROVE', undefined],
    ['I cannot say VERDICT: APPROVE', undefined],
    ['VERDICT: APPROVE or VERDICT: REJECT', undefined],
    ['', undefined],
  ])('in %j is %s', (text, verdict) => expect(verdictIn(text)).toBe(verdict));

  it.each([
    ['approved', { status: 'succeeded', reason: 'approved' }, 'running'],
    ['rejected', { status: 'failed', reason: 'rejected' }, 'dependency_failed'],
    [undefined, { status: 'failed', reason: 'no_verdict' }, 'dependency_failed'],
  ])('of %s decides a review and what follows it, and its words are kept', (verdict, ended, next) => {
    const run = new PlanScenario([agent('a', { review: true }), task('ship', 'a')]);
    run.says('a', verdict);
    expect([run.task(), run.statuses.ship]).toMatchObject([{ ...ended, hasOutput: true }, next]);
  });

  it('does not save a review that fails otherwise', () => {
    const run = new PlanScenario([{ ...task('a'), review: true }]);
    run.facts(run.fact('VerdictGiven', { agentId: 'a', verdict: 'approved' }));
    run.exit('a', 1);
    expect(run.task()).toMatchObject({ status: 'failed', reason: 'exited' });
  });

  it.each([
    ['rejected', 'rejected'],
    ['approved', 'denied'],
  ])('of %s, after a call that was denied, fails the review as %s', (verdict, reason) => {
    const run = new PlanScenario([agent('a', { review: true })]);
    run.open('bad');
    run.finding();
    run.says('a', verdict);
    expect(run.task()).toMatchObject({ status: 'failed', reason });
  });

  it('is not carried over from an attempt that stalled', () => {
    const run = new PlanScenario([agent('a', { review: true })]);
    run.facts(run.fact('VerdictGiven', { agentId: 'a', verdict: 'approved' }));
    run.stalls();
    run.says('a');
    expect(run.task().reason).toBe('no_verdict');
  });

  it('must be given anew once a task that succeeded becomes a review', () => {
    const identity = (more) =>
      identityText(validated({ tasks: [agent('a', more)] }).tasks[0], { cwd: '/', base: null });
    expect(identity({ review: true })).not.toBe(identity({}));
  });
});

describe('rejected work', () => {
  it('goes back with the findings, and all that rested on it runs again before anything is skipped', () => {
    const tasks = [task('fix'), task('test', 'fix'), task('apart'), review({ depends_on: ['test'] })];
    const run = new PlanScenario([...tasks, task('ship', 'review')]);
    for (const id of ['fix', 'test', 'apart']) run.exit(id);
    run.facts(run.fact('VerdictGiven', { agentId: 'review', verdict: 'rejected' }));
    run.facts(run.fact('TurnEnded', { agentId: 'review', seenBy: 'hook' }));
    run.lag = true;
    run.dies('review');
    expect([run.running, run.statuses.ship]).toEqual([[], 'queued']);
    run.keep('review');
    expect(run.orders[0].dependencies).toMatchObject([
      { taskId: 'review', about: 'review', hasOutput: true },
      { taskId: 'fix', about: 'itself', hasOutput: true },
    ]);
    run.lag = false;
    run.wait(0);
    for (const id of ['fix', 'test']) run.exit(id);
    run.says('review', 'approved');
    run.exit('ship');
    expect(run.dispatched.join(' ')).toBe('fix test apart review fix test review ship');
    expect([run.view.status, run.view.tasks.map(({ round }) => round)]).toEqual(['completed', [2, 2, 1, 2, 1]]);
  });

  it.each([
    [undefined, 3],
    [0, 1],
    [1, 2],
  ])('with max_send_backs %s is reviewed %s times, and then the plan has not completed', (max_send_backs, rounds) => {
    const run = new PlanScenario([task('fix'), review({ max_send_backs }), task('ship', 'review')]);
    for (let round = 0; round < rounds; round++) {
      run.exit('fix');
      run.says('review', 'rejected');
    }
    expect([run.view.status, run.statuses.ship]).toEqual(['partial', 'dependency_failed']);
    expect(run.task('review')).toMatchObject({ reason: 'rejected', round: rounds, sentBack: rounds - 1 });
  });

  it('does not go back without a verdict', () => {
    const run = new PlanScenario([task('fix'), review()]);
    run.exit('fix');
    run.says('review');
    expect([run.view.status, run.dispatched]).toEqual(['partial', ['fix', 'review']]);
  });

  it('waits for the tasks that still read it, starts no more of them, and goes back once with all findings', () => {
    const check = { ...task('check'), send_back_to: 'fix' };
    const run = new PlanScenario([task('fix'), review(), check, task('later', 'fix')], TWO);
    run.exit('fix');
    run.says('review', 'rejected');
    expect(run.running).toEqual(['check']);
    run.exit('check', 1);
    expect(run.running).toEqual(['fix']);
    expect(run.events.find(({ type }) => type === 'TaskReopened').data.rejections).toMatchObject([
      { taskId: 'review' },
      { taskId: 'check', hasOutput: true },
    ]);
  });

  it('goes back to a task that was kept from an earlier run', () => {
    const run = new PlanScenario([task('fix'), review()], { kept: ['fix'] });
    run.says('review', 'rejected');
    run.exit('fix', 1);
    expect(run.task('fix')).toMatchObject({ status: 'failed', round: 2, hasOutput: false });
  });

  it('has its retries anew in each round', () => {
    const run = new PlanScenario([task('fix'), review()]);
    run.stalls('fix');
    run.exit('fix');
    run.says('review', 'rejected');
    run.stalls('fix');
    expect(run.task('fix')).toMatchObject({ status: 'running', attempts: 2, round: 2 });
  });

  it('stays where it is once the plan is stopped', () => {
    const run = new PlanScenario([task('fix'), review(), task('slow', 'fix')], TWO);
    run.exit('fix');
    run.says('review', 'rejected');
    run.control('End');
    run.dies('slow');
    expect(run.statuses).toEqual({ fix: 'succeeded', review: 'failed', slow: 'cancelled' });
  });

  it('does not bring back a task that a person stopped', () => {
    const run = new PlanScenario([task('fix'), task('slow', 'fix'), review()]);
    run.exit('fix');
    run.when({ type: 'Stop', actor: ANN, agentId: 'slow' });
    run.dies('slow');
    run.says('review', 'rejected');
    expect(run.statuses).toEqual({ fix: 'running', slow: 'cancelled', review: 'queued' });
  });

  it('is briefed with the end of a long test run', () => {
    const text = `${'passed\n'.repeat(1000)}FAILED: sums`;
    const briefing = briefingOf([{ taskId: 'test', isComplete: true, about: 'check', text, file: '/test.txt' }]);
    expect(briefing).toMatch(/was sent back[^]*## Findings of test\n[^]*> FAILED: sums\nCut to the last 4000 of/);
  });
});

it.each([
  [{ send_back_to: 'nobody' }, /send_back_to is "nobody", which is not a task/],
  [{ send_back_to: 'review' }, /cannot send work back to itself/],
  [{ review: false }, /review is false/],
  [{ max_send_backs: 11 }, /from 0 to 10/],
  [{ send_back_to: undefined, max_send_backs: 1 }, /is for a task with `send_back_to`/],
])('a review with %j is refused', (more, message) => {
  expect(() => validated({ tasks: [task('fix'), review(more)] })).toThrow(message);
});

it("a task's last words are its last few lines, which cannot draw on the terminal", () => {
  expect(lastWordsIn('1\n2\n\n3\n4\n5\n6\n\x1b[2J7\n')).toEqual(['…', '2', '3', '4', '5', '6', '\\u{1B}[2J7']);
});
