import { AGENTS_PER_RUN_MAX, REQUEST_BYTES_MAX, REQUESTS_PER_SECOND_MAX, TEXT_BYTES_MAX } from './limits.js';

const ONE_LINE = `one line of valid UTF-8, with no control characters and at most ${TEXT_BYTES_MAX} bytes`;

/** The messages are fixed, so that no error can repeat what someone typed. Each says what to do next. */
const MESSAGES = {
  agent_ambiguous: 'Several live runs have an agent of that name. Choose one with --run.',
  agent_not_running: 'The agent is not running. Launch it with `belay start`.',
  agent_still_running: 'The agent is still running. Stop it first, or use `belay restart`.',
  agent_stopping: 'The agent is being stopped, so it takes no answer.',
  agent_unknown: 'No live run has an agent of that name. `belay status` lists them.',
  already_approved: 'You have allowed this already, and it needs someone else now. You can still deny it.',
  approvals_needed:
    'Several people must allow this, so it takes no typed answer, option or key but Esc and Ctrl-C. Each uses `belay allow` or the web app.',
  approver_unnamed: 'Several people must allow this, and a notice does not say who you are. Sign in to allow it.',
  reason_invalid: `A reason goes with a denial only, and must be ${ONE_LINE}.`,
  answer_invalid: `A typed answer must be ${ONE_LINE}.`,
  audit_unavailable:
    'The journal cannot be written, so the run is frozen and nothing was sent. Fix the cause, such as a full disk, then use `belay thaw`. `belay stop` still works.',
  config_changed: "The config's policy was changed on disk since it was read, so nothing was saved. Read it again.",
  config_invalid: 'The config cannot be read.',
  config_not_saved: 'The config cannot be written, and is as it was.',
  decision_in_flight: 'Something else is being written to this agent. Look at `belay prompts` again in a moment.',
  decision_stale: 'That prompt is no longer pending, and nothing was sent. `belay prompts` lists those that are.',
  delivery_not_fenced:
    'The runner has not reported on that delivery and may still write it, so it cannot be resolved yet. Wait until the runner answers again, restart it, or give it up with `belay end --force`.',
  delivery_uncertain:
    'It is not known whether a write reached the agent, so its session is frozen. Do not send it again. `belay forensics` shows what is known, and how to end the freeze.',
  delivery_unknown: 'No delivery with that id is uncertain. `belay status` lists those that are.',
  deny_only: 'The policy denies this request, so it can only be denied. Use `belay deny`.',
  empty_decision:
    "A blank answer would pick the prompt's default, so it is not sent. Type the answer out, or press only Enter with `belay answer ID --enter`.",
  forbidden: 'The Origin or Host header of this request is not one that the server accepts.',
  hand_held: 'Someone else holds this terminal. Wait until they release it, or ask them for it in the web app.',
  hand_not_requested: 'That request for the terminal is no longer open.',
  hand_requested: 'Someone else has already asked for this terminal. Try again once that is settled.',
  internal_error: "Belay hit an unexpected error. The server's log has the cause.",
  journal_damaged: "The run's journal does not verify, so the run cannot be supervised. Restore it from a backup.",
  journal_too_new: 'The run was written by a newer Belay. Upgrade to read it.',
  index_unavailable: 'The index of runs is still being built, or another process has it locked. Try again in a moment.',
  keys_denied:
    'The policy denies this request, so its dialog takes only Esc and Ctrl-C. You can also use `belay deny`, or `belay stop`.',
  keys_dropped: 'A dialog has just opened, so those keys were dropped. Look at it, then type again.',
  launch_failed: 'The agent could not be launched.',
  launch_forbidden:
    "This token may start only the agents in the server's config. To run other commands, use a token from `belay token add NAME --launch`.",
  launch_spec_lost:
    'The runner was restarted and no longer knows how to launch this agent. Give its command again with `belay start AGENT -- COMMAND`, or with --config.',
  line_in_flight: 'A line is being written to this agent. Try again in a moment.',
  line_invalid: `A line must be ${ONE_LINE}, and not blank.`,
  line_prompt_pending: 'A prompt is waiting, and a line could answer it by accident. Answer the prompt first.',
  line_repeated: 'This request is a repeat of the last one, so its line was not sent a second time.',
  line_unavailable: 'The agent takes no input now: it is not running, or someone holds its terminal.',
  line_unsupported: 'This agent takes no free text.',
  no_such_runner: 'No runner that answers has the labels that are needed.',
  not_a_plan: 'That run is not a plan. `belay runs` lists runs.',
  not_found: 'There is no such route.',
  not_frozen:
    'There is nothing to thaw: the journal of this run has not failed. A session frozen by an uncertain write needs `belay resolve`.',
  not_holder: 'This connection does not hold the terminal.',
  not_rememberable:
    'Nothing was sent, as no remembered rule could allow this: a rule or a guardrail asks about it, or it cannot be written down exactly. Allow it once, or write a rule in the config.',
  not_written:
    'Nothing was sent: the agent was not ready for it, its terminal is full, or the line is longer than its terminal takes. It is safe to try again.',
  operators_only:
    'Only operators may see this. Set `gateway.viewers_see_terminals` in the config to show it to viewers.',
  option_invalid:
    'This menu takes only its own options, by number or exact label, and just one unless it has boxes to tick. `belay prompts` lists them.',
  option_not_reached:
    'That option was not reached in time, so nothing was confirmed. Check its label and try again, or use `belay attach`.',
  notice_stale: 'This notice was used already, has expired, or may no longer answer. Sign in to Belay to answer.',
  owner_only: "Only the owner's token, in the server's data folder, may do this.",
  nothing_to_resume: 'Every task has succeeded and is unchanged. `belay plan restart` runs them all again.',
  plan_invalid: 'The plan cannot be read.',
  plan_not_approved: 'The plan can write, so it needs approval. Pass --yes, or run it on a terminal to be asked.',
  plan_not_isolated: 'The plan can write, and no git worktree could be made for it.',
  plan_past_limit: 'The plan does not fit in what its submitter has left of its limits, so it was not started.',
  plan_unknown: 'This agent has submitted no plan with that run id.',
  plan_running:
    'That plan is still running, and goes on by itself after a crash of its supervisor. `belay plan show --follow` follows it.',
  project_unknown: "This agent's runner is too old to say which project it is in. Remember it for the run, or upgrade.",
  projector_unavailable: 'The projector does not answer. Check that it and NATS are running.',
  rate_limited: `A token may make ${REQUESTS_PER_SECOND_MAX} requests a second. Slow down.`,
  read_only_actor: 'This token may only watch. Use an operator token.',
  remember_forbidden:
    "Only the owner may remember for a project, unless the server's config sets `gateway.operators_remember`. Nothing was sent. You can remember it for the run.",
  request_cut:
    'This request is longer than what was shown of it, so nothing was sent. `belay prompts ID` shows all of it, and then how to allow it.',
  request_expired: 'The request was held up for too long, so nothing was done. Send it again.',
  request_invalid: 'The request is malformed.',
  request_too_large: `A request may be at most ${REQUEST_BYTES_MAX / 1024} KiB.`,
  rule_unknown: 'No remembered rule has that id. `belay policy remembered` lists them.',
  rules_unavailable:
    "The projects' remembered rules cannot be reached. Check the data folder, or in a cluster that the supervisor's NATS user is from this release of `belay credentials`.",
  run_ambiguous: 'Several runs have an id that begins like that. Give more of the id.',
  run_elsewhere:
    'That run belongs to another server. If that server has died, the next one to start in its place will end the run, and so does `belay end --force`.',
  run_moving: 'The run is passing to another supervisor, and nothing was done. Try again in a moment.',
  run_stale: 'That run is not live. `belay runs` lists those that are.',
  run_too_large: 'The run is too large for one page. Use `belay replay --at` and `--screen`.',
  run_unknown: 'There is no such run. `belay runs` lists them.',
  runner_unavailable: 'The runner does not answer. Check that it and NATS are running.',
  runners_full: 'No runner has room for that many agents, so nothing was launched. End a run, or add a runner.',
  runtime_stopped: 'The run or its supervisor is shutting down, and takes nothing new.',
  sandbox_unavailable: 'The agent was to be confined and cannot be, so nothing was launched. `belay doctor` says why.',
  server_unavailable: 'No Belay server is running here. Start one with `belay up` or `belay run`.',
  stop_unconfirmed: 'The process could not be ended, and nothing was started in its place. Look at it with `ps`.',
  supervisor_unavailable:
    'The supervisor did not answer, so it is not known whether it acted. Look at `belay prompts` and `belay status` before you try again.',
  task_of_plan: 'A task is started only by its plan. `belay plan resume` runs it again once the plan has ended.',
  sign_in_failed: 'The sign-in did not succeed. Try again.',
  token_name_taken: 'A token has that name already. Choose another, or revoke that one first.',
  token_unknown: 'No token has that name. `belay token list` lists them.',
  tokens_unavailable: "The named tokens cannot be reached in NATS. The owner's token still works.",
  too_many_agents: `A run may have at most ${AGENTS_PER_RUN_MAX} agents. Split them over several runs.`,
  too_many_rules: 'No more rules can be remembered for projects, so nothing was sent. Use `belay policy forget`.',
  typed_at_terminal: 'Someone typed at this prompt in its terminal. Finish answering it there, with `belay attach`.',
  unauthorized: 'The token is missing or wrong. Set BELAY_TOKEN, or use the data folder of the server.',
  unsupported_decision: 'This prompt does not take that answer. `belay prompts` shows what it offers.',
  unsupported_entry: 'A client may record only TerminalAttached and TerminalDetached.',
} as const;

export type RefusalCode = keyof typeof MESSAGES;

function isRefusalCode(code: unknown): code is RefusalCode {
  return typeof code === 'string' && Object.hasOwn(MESSAGES, code);
}

/** A refusal on its way out to whoever asked. Inside the domain a refusal is only its code. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string = MESSAGES[code],
    /** The delivery that was journaled before it failed, if there was one. */
    readonly delivery?: { readonly deliveryId: string; readonly outcome: string },
  ) {
    super(message);
  }

  toJSON(): { code: RefusalCode; message: string; deliveryId?: string; outcome?: string } {
    return { code: this.code, message: this.message, ...this.delivery };
  }

  /** Reads back what `toJSON` wrote, or an error that carries a refusal's code. */
  static from(value: unknown): Refusal | undefined {
    if (value instanceof Refusal) return value;
    if (typeof value !== 'object' || value === null) return undefined;
    const { code, message, deliveryId, outcome } = value as Record<string, unknown>;
    if (!isRefusalCode(code) || typeof message !== 'string') return undefined;
    const delivered = typeof deliveryId === 'string' && typeof outcome === 'string';
    return new Refusal(code, message, delivered ? { deliveryId, outcome } : undefined);
  }
}
