import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { GUARDS } from './guards.js';

const SIMULATE = fileURLToPath(new URL('simulate.js', import.meta.url));
const simulate = (...args) =>
  spawnSync(process.execPath, [SIMULATE, ...args], { encoding: 'utf8', maxBuffer: 2 ** 26 });

it('keeps every promise through 500 seeds of faults, which between them reach every kind of trouble', () => {
  const { status, stdout, stderr } = simulate('--seeds', '500');
  expect([status, status && stdout + stderr]).toEqual([0, 0]);
  const { seeds, events } = JSON.parse(stdout);
  expect(seeds).toBe(500);
  expect(Object.keys(events)).toEqual(
    expect.arrayContaining([
      ...['applied', 'fallback_stale', 'fallback_unsupported', 'fallback_delivery_uncertain'],
      ...['DeliveryReconciled', 'DeliveryResolved', 'JournalRecovered', 'EpochTaken', 'ProcessLost', 'StopFailed'],
      ...['LineAccepted', 'PromptWithdrawn', 'PromptAnsweredAtTerminal', 'PolicyReloaded', 'LaunchFailed'],
      ...['exited', 'turn_ended', 'stalled', 'stopped', 'blocked', 'wall_expired', 'launch_cap', 'runner_lost'].map(
        (reason) => `task ${reason}`,
      ),
      ...['task approved', 'task rejected', 'task no_verdict', 'TaskReopened', 'WorkCommitted'],
      ...['UsageReported', 'task token_limit', 'task task_token_limit', 'task transient', 'task incomplete'],
      ...[
        'retry stalled',
        'retry transient',
        'retry incomplete',
        'retry model_refused',
        'PlanPaused',
        'plan completed',
        'plan partial',
        'plan cancelled',
        'plan failed',
      ],
      ...['call allowed', 'call unasked', 'call held', 'call stopped', 'ActionEnded', 'already_allowed'],
      ...['coverage actions', 'coverage screen', 'explanation', 'DenialExplained'],
      ...['connection allow', 'connection deny'],
      ...['EventsLost', 'FactRefused', 'RunnerSilent', 'RunnerAnswered', 'runner given up'],
      ...['option chosen by policy', 'option chosen by human', 'option_not_reached'],
      ...['allowed by two', 'allowed as remembered', 'RuleForgotten', 'ProjectRulesLoaded'],
      ...['agent survived', 'dialog survived', 'call survived', 'exit survived'],
      ...['PlanSubmitted', 'SubmittedPlanEnded', 'SubmittedPlanDelivered', 'approved plan', 'nested plan'],
      ...['submitter_ended', 'stopped_by_submitter'],
      ...['once finished', 'once denied'],
      ...['hook succeeded', 'hook timed_out', 'hook not_run', 'hook unknown'],
      ...['call allowed', 'call unasked', 'rule_match'].map((how) => `${how} past gate hooks`),
      ...['veto failed', 'veto timed_out', 'veto not_started', 'gate hook run again'],
      ...['hook after_delivery', 'hook after_task'],
    ]),
  );
});

it('tells the same story each time for one seed', () => {
  const [first, again, other] = ['7', '7', '8'].map((seed) => simulate('--seed', seed).stdout);
  expect(first).toBe(again);
  expect(first).not.toBe(other);
});

it.each(Object.keys(GUARDS))('notices when the %s guard is taken out', (guard) => {
  const { status, stdout } = simulate(
    '--seeds',
    '500',
    '--without',
    guard,
    ...(['launch-dedupe', 'spend-limit'].includes(guard) ? ['--plans'] : []),
  );
  const caughtBy = {
    'journal-first': /without a durable (?:decision|allow)/,
    dedupe: /written twice|said not to be/,
    'launch-dedupe': /task \w was launched without a durable dispatch, or twice/,
    'hook-dedupe': /hook .* ran twice/,
    'gate-hooks': /gate hook/,
    'gate-veto': /without every gate hook's pass/,
    'call-journal-first': /released before it was in the journal/,
    'call-verdict': /released against the policy/,
    'connection-journal-first': /connected to without a durable allow/,
    'lost-events': /a cut journal was/,
    'denied-keys': /a dialog that the policy denies/,
    approvals: /allowed without two approvals/,
    'approval-keys': /a dialog that needs two approvals/,
    'menu-sight': /is not what was decided/,
    'usage-dedupe': /was counted twice/,
    'spend-limit': /started past its limit/,
    'noted-delivery': /written twice|said not to be/,
    'noted-answer': /answered twice|never answered/,
    'noted-hold': /journaled twice/,
    'plan-approval': /writes, with no approval/,
    'plan-sender': /from another runner/,
    'plan-share': /tasks between them/,
    'plan-result': /delivered twice/,
    'submitter-ended': /outlived its submitter/,
    epoch: /old epoch/,
    slot: /had the slot|one write at a time|while a write was out/,
    fence: /after it was said not to be|said not to be written/,
  };
  expect([status, stdout]).toEqual([1, expect.stringMatching(caughtBy[guard])]);
});
