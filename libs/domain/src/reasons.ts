// Reasons are stored and published as codes, and people are shown the words in these tables. Each type is the keys of
// its table, so no code can be added without its words. Every client loads this file, so it imports nothing.

/** A journal or an export may hold a code that this build does not know, which is then shown as itself. */
function wordsFor<Code extends string>(table: Readonly<Record<Code, string>>, code: Code): string | undefined {
  return Object.hasOwn(table, code) ? table[code] : undefined;
}

export const codeInWords = (code: string): string => code.replaceAll('_', ' ');
const unknownReason = (code: string): string => `The reason given is "${codeInWords(code)}".`;

const GUARDRAIL_REASONS = {
  destructive_command_blocked: 'A guardrail stopped it: it can destroy data.',
  exfiltration_attempt_blocked: 'A guardrail stopped it: it may run a download or send secrets away.',
  sensitive_path_blocked: 'A guardrail stopped it: it may touch a sensitive file.',
  outside_workspace_blocked: 'A guardrail stopped it: it may reach outside the workspace.',
  guardrail_pattern_blocked: 'A guardrail stopped it: it matches a blocked pattern.',
};

const REASONS = {
  // From the policy, which sees only the question.
  rule_match: 'A rule covers this.',
  default_action: 'No rule covers this.',
  risk_not_low:
    'This is not low risk, so only a rule that names its command, path, host, tool or question can allow it.',
  subject_not_exact: 'A rule would allow this, but Belay cannot prove that it has read all of it.',
  option_not_covered: 'A rule allows the program, but not with an argument that could run other code or write files.',
  expansion_may_match: 'Once the shell expands this, it could match a rule that denies or asks.',
  unsafe_assignment: 'It sets a variable that can change what runs.',
  path_unresolved: 'Belay cannot tell where one of its paths leads.',
  command_unreadable: 'Belay cannot tell what this command would run.',
  command_too_large: 'The command is too large to judge.',
  call_unreadable: 'Belay cannot read all of this call, so a rule that denies or asks might match it.',
  private_address: 'It leads to this machine or a private network, and no rule names that address.',
  sensitive_event: 'The policy never answers a request for a credential.',
  plan_needs_person: 'Only a person can approve a plan that an agent submits.',
  dry_run: 'The policy is on a dry run, so it asks about everything.',
  engine_unavailable: 'The policy failed while it judged this.',
  ...GUARDRAIL_REASONS,

  // From what has happened in the session.
  consecutive_auto_limit: 'The policy has reached its limit of answers in a row.',
  rate_limit_exceeded: 'The policy has reached its limit of answers in a minute.',
  repeat_after_delivery: 'The same question was answered a moment ago.',
  operator_attached: 'Someone held the terminal, so the policy did not answer.',
  policy_changed: 'The policy was replaced before it had answered.',
  answer_not_taken: 'The agent did not take the first answer.',
  typed_at_terminal: 'Someone typed at this prompt in its terminal.',
  allowed_call_ended: 'A person allowed a call like this, but that call has ended.',
  already_allowed: 'A person has allowed this very call.',
  hook_veto: 'A hook did not let it go ahead without a person.',
  remembered: 'A person allowed this before, and had that remembered.',

  // From an earlier answer to the same prompt.
  delivery_uncertain: 'It is not known whether an earlier answer reached the agent.',
  fallback_unsupported: 'Belay does not know which keys give the answer that was chosen.',
  paths_changed: 'An earlier answer was not sent, since one of its paths had come to lead somewhere else.',
  not_accepted: 'An earlier answer was not sent, since the agent was not ready for it.',
  unread_input:
    'An earlier answer was not sent, since the program would have read other input in front of it. Answer in its terminal.',
  question_unsteady: 'An earlier answer was not sent, since the program keeps changing its question.',
  option_not_reached: 'An earlier answer was not given, since its option was not reached in the menu.',
  ledger_failed: 'An earlier answer was not sent, since the runner could not record the attempt on its disk.',
  prompt_open: 'An earlier answer was not sent, since another prompt had opened.',

  // Of a decision.
  unanswered: 'Nobody answered in time.',
  decision_selected: 'A person chose this answer.',
  typed_over_policy_deny: 'A person typed an answer to a request that the policy would deny.',
};

/** Why a prompt was allowed, denied or left to a person. */
export type Reason = keyof typeof REASONS;
export type GuardrailReason = keyof typeof GUARDRAIL_REASONS;

export const isGuardrailReason = (reason: Reason): boolean => Object.hasOwn(GUARDRAIL_REASONS, reason);
export const reasonInWords = (reason: Reason): string => wordsFor(REASONS, reason) ?? unknownReason(reason);

const VETOES = {
  failed: 'vetoed this',
  timed_out: 'did not answer in time',
  not_started: 'could not be started',
  unknown: 'gave no result',
};

/** Why a gate hook did not pass a prompt. */
export interface HookVeto {
  readonly hook: string;
  readonly outcome: keyof typeof VETOES;
  readonly exitCode: number | null;
  /** The end of what it printed, or why it could not be started, on one line. Redacted. */
  readonly output: string;
}

function vetoInWords({ hook, outcome, exitCode, output }: HookVeto): string {
  const said = output ? `: ${output}` : exitCode ? `, with exit code ${exitCode}.` : '.';
  return `Hook "${hook}" ${wordsFor(VETOES, outcome) ?? VETOES.unknown}${said}`;
}

/** Why a prompt waits for a person, with the rule that was involved. */
export function whyAsked(evaluation: {
  readonly reason: Reason;
  readonly rule: string | null;
  readonly proposedAction: string;
  readonly veto?: HookVeto;
}): string {
  const { reason, rule, proposedAction, veto } = evaluation;
  if (veto) return reason === 'hook_veto' ? vetoInWords(veto) : `${reasonInWords(reason)} ${vetoInWords(veto)}`;
  if (reason === 'rule_match' && proposedAction === 'ask') return `Rule "${rule ?? ''}" says to ask.`;
  const denial = proposedAction === 'deny' ? ' The rules would deny it.' : '';
  return `${reasonInWords(reason)}${denial}${rule === null ? '' : ` Matching rule: "${rule}".`}`;
}

const NOT_WRITTEN_REASONS = {
  fenced: 'The runner was asked about it before the order to write arrived, and has refused that order since.',
  old_epoch: 'The order came from a supervisor that had been replaced, and the runner refused it.',
  process_gone: 'The process had ended, and the runner wrote nothing.',
  prompt_gone: 'The prompt had left the screen, and the runner wrote nothing.',
  prompt_open: 'A prompt had opened, and the runner wrote nothing.',
  already_answered: 'The prompt had been answered, and the runner wrote nothing.',
  typed_over: 'Someone had typed at the prompt, and the runner wrote nothing.',
  paths_changed: 'A path no longer led where the policy had seen it lead, and the runner wrote nothing.',
  unsupported: 'The adapter has no keys for it, and the runner wrote nothing.',
  not_accepted: 'The agent was not ready for it, or its terminal took not one byte.',
  unread_input: 'Other input would have been read in front of it, and the runner wrote nothing.',
  question_unsteady: 'The question did not stand still, and the runner wrote nothing.',
  option_not_reached: 'The option was not reached. The selection may have been moved, but nothing was confirmed.',
  ledger_failed: 'The attempt could not be noted in the ledger, so the runner did not make it.',
  absent_from_ledger:
    'The runner died without trying it: it notes each attempt in its ledger first, and the intact ledger has none.',
};

const FINDING_REASONS = {
  ...NOT_WRITTEN_REASONS,
  cut_short: 'The terminal took only some of it before the deadline passed or the process ended.',
  screen_changed:
    'The first keys went out. Then the process ended or its screen was not as expected, so the rest, with the Enter, was withheld.',
  attempt_without_result:
    'The runner noted the attempt and never its result, so it failed just before, during or just after the write.',
  other_ledger: 'The runner died, and the ledger that it wrote is no longer there.',
  runner_given_up: 'The run was ended without its runner, which never said what became of it.',
  other_boot: 'The ledger shows no attempt, but the machine has restarted since and may have lost that entry.',
};

/** Why the runner is certain that not one byte of a delivery went out. */
export type NotWrittenReason = keyof typeof NOT_WRITTEN_REASONS;
/** Why a delivery is not known to have been written whole. */
export type FindingReason = keyof typeof FINDING_REASONS;

export const findingReasonInWords = (reason: FindingReason): string =>
  wordsFor(FINDING_REASONS, reason) ?? unknownReason(reason);

/** A finding in short, for one line of a list. Null stands for a runner that did not reply. */
export function findingInWords(finding: { readonly verdict: string; readonly reason?: FindingReason } | null): string {
  if (!finding) return 'uncertain, as the runner did not reply';
  const verdict = codeInWords(finding.verdict);
  return finding.reason ? `${verdict} (${codeInWords(finding.reason)})` : verdict;
}

const COVERAGES = {
  actions: 'Each tool call is judged and journaled before it runs.',
  prompts: 'Only what the agent asks about is judged.',
  screen: 'Only prompts that show on the screen are judged.',
};

export function coverageInWords(coverage: keyof typeof COVERAGES | undefined): string {
  if (coverage === undefined) return 'The server is of release 0.1.0, and judges only what the agent asks about.';
  return wordsFor(COVERAGES, coverage) ?? codeInWords(coverage);
}

/** The line that a launch prints. A hook that has yet to call in proves nothing, so the line says so. */
export function coverageAtLaunch(agent: { coverage?: keyof typeof COVERAGES; awaitsGate?: boolean }): string {
  if (agent.awaitsGate) return `Coverage: actions, once the agent's hook calls in. ${COVERAGES.actions}`;
  return `Coverage: ${agent.coverage ?? 'unknown'}. ${coverageInWords(agent.coverage)}`;
}

const ACTION_OUTCOMES = {
  succeeded: 'Succeeded',
  failed: 'Failed',
  finished: 'Ran',
  not_run: 'Not run',
  unknown: 'End not reported',
};

/** How a tool call ended. */
export function outcomeInWords(result: { outcome: keyof typeof ACTION_OUTCOMES; exitCode: number | null }): string {
  if (result.exitCode !== null) return `Exit code ${result.exitCode}`;
  return wordsFor(ACTION_OUTCOMES, result.outcome) ?? codeInWords(result.outcome);
}

// The words of the tables below are clauses, which follow a status: "ended (its runner died)".

const WITHDRAWAL_REASONS = {
  agent_withdrew: 'the agent withdrew it',
  closed_during_answer: 'it closed while its answer was being written',
  replaced: 'another prompt replaced it',
  process_ended: 'process ended',
  left_to_dialog: "the policy left it to the agent's own dialog",
};

/** Why a prompt went away. */
export type WithdrawalReason = keyof typeof WITHDRAWAL_REASONS;

export const withdrawalInWords = (reason: WithdrawalReason): string =>
  wordsFor(WITHDRAWAL_REASONS, reason) ?? codeInWords(reason);

const END_REASONS = {
  completed: 'completed',
  ended_by_operator: 'ended by operator',
  prompt_timeout: 'a prompt waited too long',
  runner_shutdown: 'its runner was shut down',
  runner_lost: 'its runner died',
  events_lost: 'its journal lost events',
  submitter_ended: 'the run of the agent that submitted it has ended',
  stopped_by_submitter: 'the agent that submitted it has stopped it',
  wall_expired: "the plan's time ran out",
  token_limit: 'it reached its limit of tokens',
  cost_limit: 'it reached its limit of cost',
  unpriced: "it has a limit of cost, and ran a model that is not in the config's prices",
};

/** Why a run ended. */
export type EndReason = keyof typeof END_REASONS;

export const endReasonInWords = (reason: EndReason): string => wordsFor(END_REASONS, reason) ?? codeInWords(reason);
export const isFailedEnd = (reason: EndReason | null): boolean =>
  reason === 'prompt_timeout' || reason === 'runner_lost' || reason === 'events_lost' || isSpendLimit(reason);

const SPEND_LIMITS = ['token_limit', 'task_token_limit', 'cost_limit', 'unpriced'] as const;
export type SpendLimitReason = (typeof SPEND_LIMITS)[number];
export const isSpendLimit = (reason: string | null): reason is SpendLimitReason =>
  SPEND_LIMITS.some((limit) => limit === reason);

const PROVIDER_ERRORS = {
  transient: 'its provider was busy or failing',
  model_refused: 'its provider refused the model',
  account: 'its provider refused the key or the account',
};

export const errorInWords = (kind: string): string => wordsFor(PROVIDER_ERRORS, kind) ?? 'the cause is not known';

const TASK_REASONS = {
  ...PROVIDER_ERRORS,
  kept: 'kept from the earlier run',
  exited: 'ended by a signal',
  turn_ended: '',
  denied: 'its turn ended on a denial',
  turn_interrupted: 'its turn was interrupted, or ended in an error',
  exited_early: 'the agent exited before its turn ended',
  approved: 'it approved',
  rejected: 'it rejected the work',
  no_verdict: 'it did not end with a verdict',
  launch_failed: 'it could not be launched',
  stalled: 'it was silent for too long',
  runner_lost: END_REASONS.runner_lost,
  runner_shutdown: END_REASONS.runner_shutdown,
  stopped: 'stopped by a person',
  submitter_ended: 'the run that submitted its plan has ended',
  stopped_by_submitter: 'stopped by the agent that submitted its plan',
  prompt_timeout: END_REASONS.prompt_timeout,
  wall_expired: END_REASONS.wall_expired,
  incomplete: 'its agent said that it was blocked',
  task_token_limit: 'it reached max_tokens_per_task',
  token_limit: 'its share of max_tokens was spent',
  cost_limit: 'its share of max_cost was spent',
  unpriced: 'max_cost cannot be kept, since a model ran that has no price',
  launch_cap: 'the run reached its limit of launches',
  blocked: 'blocked by',
};

/** Why a task ended. */
export type TaskReason = keyof typeof TASK_REASONS;

/** Why a task ended as it did, or nothing where its status says it all. */
export function taskReasonInWords({
  reason,
  exitCode,
  blockers,
}: {
  readonly reason: TaskReason | null;
  readonly exitCode: number | null;
  readonly blockers: readonly string[];
}): string {
  if (reason === 'exited' && exitCode !== null) return exitCode === 0 ? '' : `exit code ${exitCode}`;
  return reason === null
    ? ''
    : [wordsFor(TASK_REASONS, reason) ?? codeInWords(reason), blockers.join(', ')].join(' ').trim();
}

/** A task that never ran, because a dependency failed or the budget ran out, is shown as skipped. */
export function taskStatusInWords(status: string): string {
  if (status === 'dependency_failed' || status === 'budget_exhausted') return 'skipped';
  return status === 'waiting' ? 'waits on a person' : status;
}
