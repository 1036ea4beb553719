import { ruleBreaches } from '../../projections/rule-breaches.js';
import { pendingEffectsOf } from '../pending-effects.js';
import { PlanScenario, task } from '../../../test/plan-scenario.js';
import { ANN, HOSTING, Scenario } from '../../../test/scenario.js';
import { HOOK_EVENTS } from '../model/hook.js';
import { callsFor } from '../evolve/evolve-hooks.js';

const hook = (event, agent = null, name = event) => ({ name, event, agent });
const ALL = HOOK_EVENTS.map((event) => hook(event));
const withHooks = (hooks, more) => new Scenario({ agents: ['a'], hooks, ...more });
const claimed = (run) => run.events.filter(({ type }) => type === 'HookClaimed').map(({ data }) => data.call);
const names = (run) => claimed(run).map(({ name }) => name);

function finish(run, outcome = 'succeeded') {
  return run.facts({
    type: 'HookRan',
    number: run.state.run.hooks.claim.number,
    result: { outcome, exitCode: null, output: '' },
  });
}

function finishAll(run, outcome) {
  while (run.state.run.hooks.claim) finish(run, outcome);
}

it.each(['succeeded', 'failed', 'timed_out', 'not_started'])(
  'hooks that have %s are journaled, and change no outcome',
  (outcome) => {
    const run = new PlanScenario([task('a')], { hooks: ALL });
    run.exit('a');
    finishAll(run, outcome);
    expect(
      run.events.filter(({ type }) => type === 'HookFinished').map(({ data }) => `${data.name} ${data.outcome}`),
    ).toEqual(['run_start', 'process_start', 'process_stop', 'run_stop'].map((name) => `${name} ${outcome}`));
    expect([claimed(run).at(-1).plan, run.last('RunEnded')]).toEqual([
      'completed',
      { reason: 'completed', plan: 'completed' },
    ]);
  },
);

it.each([
  [null, true],
  ['lint-js', true],
  ['lint*', true],
  ['*-*s', true],
  ['lint', false],
  ['Lint-js', false],
  ['lint.js', false],
  ['lint-j?', false],
])('the matcher %s is exact and case-sensitive but for *, so for lint-js it is %s', (matcher, matches) => {
  expect(callsFor([hook('process_start', matcher)], 'process_start', { agentId: 'lint-js' })).toHaveLength(
    Number(matches),
  );
});

it('hooks run one after another, and hold up neither the policy nor a person', () => {
  const run = withHooks([hook('process_start', null, 'one'), hook('process_start', null, 'two')]);
  expect([names(run), run.open('safe')]).toEqual([['one'], ['PromptDetected', 'PromptEvaluated', 'DecisionMade']]);
  expect([finish(run), names(run)]).toEqual([
    ['HookFinished', 'HookClaimed'],
    ['one', 'two'],
  ]);
});

it('a start hook waits for the process to start, and a failed launch fires neither hook', () => {
  const run = withHooks([hook('process_start'), hook('process_stop')], { started: false });
  expect([run.wait(1000), run.facts(run.fact('NotStarted', { message: 'no' }))]).toEqual([
    [],
    ['LaunchFailed', 'RunEnded'],
  ]);
});

it('a process that was lost before it was known to have started has no stop hook', () => {
  const run = withHooks([hook('process_stop')], { started: false });
  run.when({ type: 'RecordRunnerLost', hostingId: HOSTING.id });
  expect([run.session().status, names(run)]).toEqual(['lost', []]);
});

it('start comes before stop when both are learnt at once, and the stop has the pid', () => {
  const run = withHooks([hook('process_stop'), hook('process_start')], { started: false });
  run.facts(run.started(), run.fact('Exited', { exitCode: 3, signal: null }));
  finishAll(run);
  expect(claimed(run)).toMatchObject([
    { name: 'process_start' },
    { name: 'process_stop', process: { agentId: 'a', number: 1, pid: 100, exitCode: 3 } },
  ]);
});

it('a stop, the exit, its repeat and a takeover make one claim of the stop hook between them', () => {
  const run = withHooks([hook('process_stop')]);
  run.ask('Stop');
  run.exit();
  const orders = pendingEffectsOf(run.state.run);
  run.when(run.lastBatch);
  run.when({ type: 'TakeOver', outageAt: null, runnerLost: false });
  expect(pendingEffectsOf(run.state.run)).toEqual(orders);
  finish(run);
  run.when({ type: 'End', actor: ANN });
  expect([names(run), run.effects, run.last('RunEnded').reason]).toEqual([['process_stop'], [], 'ended_by_operator']);
});

it('each process of a restarted agent has its own stop hook', () => {
  const run = withHooks([hook('process_stop')]);
  run.ask('Restart');
  run.exit();
  run.facts(run.started());
  run.exit();
  finishAll(run);
  expect(claimed(run).map(({ process }) => process.number)).toEqual([1, 2]);
});

it('with its runner a claimed hook is lost and not repeated, and those that were due are not run', () => {
  const run = withHooks([hook('process_start'), hook('process_stop')]);
  run.when({ type: 'RecordRunnerLost', hostingId: HOSTING.id });
  expect(run.exit()).toEqual(['ProcessExited']);
  expect(run.events.filter(({ type }) => type === 'HookFinished').map(({ data }) => data)).toMatchObject([
    { name: 'process_start', outcome: 'unknown' },
    { name: 'process_stop', outcome: 'not_run' },
  ]);
  expect(run.effects).toEqual([]);
});

it('without a journal there is no claim, and so no hook', () => {
  const run = withHooks([hook('process_stop')]);
  run.journalFailed = true;
  expect([run.exit(), run.effects]).toEqual(['audit_unavailable', []]);
});

it('a kill that failed leaves the claim free for the real exit', () => {
  const run = withHooks([hook('process_stop')]);
  run.ask('Stop');
  expect([run.facts(run.fact('Survived')), run.session().status]).toEqual([['StopFailed'], 'running']);
  expect(run.exit()).toContain('HookClaimed');
});

it('a run ends only after its last hook, and starts nothing meanwhile', () => {
  const run = withHooks([hook('run_stop')]);
  expect([run.exit(), run.ask('Start')]).toEqual([
    ['ProcessExited', 'RunEndRequested', 'HookClaimed'],
    'runtime_stopped',
  ]);
  expect(finish(run)).toEqual(['HookFinished', 'RunEnded']);
});

it('a journal that claims a hook twice does not verify', () => {
  const run = withHooks([hook('process_start')]);
  finish(run);
  expect(
    ruleBreaches.handle(
      run.events.find(({ type }) => type === 'HookClaimed'),
      run.state.run,
    ),
  ).toMatch(/claimed once/);
});
