import type { PromptKind } from '#domain/question';
import type { Evaluation } from '#domain/run/model/events';
import type { PromptView } from '#domain/projections/views/views';
import { inWords } from '../ui/words.js';

export const ASKS: Record<PromptKind, string> = {
  command: 'wants to run a command',
  read: 'wants to read a file',
  edit: 'wants to edit a file',
  write: 'wants to write a file',
  fetch: 'wants to fetch a page',
  mcp: 'wants to call a tool',
  trust: 'asks for your trust',
  confirm: 'asks you to confirm',
  question: 'has a question',
  credential: 'needs a credential',
  other: 'is waiting',
};

const REASONS: Readonly<Record<string, string>> = {
  default_action: 'No rule covers this.',
  rule_match: 'A rule says to ask.',
  risk_not_low: 'The policy would allow this only at low risk.',
  subject_not_exact: 'A rule would allow this, but Belay cannot prove that it has read all of it.',
  option_not_covered: 'A rule allows the program, but not with this option, expansion or script.',
  expansion_may_match: 'Once the shell expands this, it could match a rule that denies or asks.',
  unsafe_assignment: 'It sets a variable that can change what runs.',
  path_unresolved: 'Belay cannot tell where one of its paths leads.',
  command_unreadable: 'Belay cannot tell what this command would run.',
  command_too_large: 'The command is too large to judge.',
  sensitive_event: 'The policy never answers a request for a credential.',
  dry_run: 'The policy is on a dry run, so it asks about everything.',
  consecutive_auto_limit: 'The policy has reached its limit of answers in a row.',
  rate_limit_exceeded: 'The policy has reached its limit of answers in a minute.',
  repeat_after_delivery: 'The same question was answered a moment ago.',
  operator_attached: 'Someone held the terminal, so the policy stepped back.',
  engine_unavailable: 'The policy itself failed.',
  policy_changed: 'The policy was replaced before it had answered.',
  answer_not_taken: 'The agent did not take the first answer.',
  typed_at_terminal: 'Someone typed at this prompt in its terminal.',
  delivery_uncertain: 'An answer to this is uncertain.',
  fallback_unsupported: 'Belay has no keys for the answer that was chosen.',
  fallback_stale: 'An earlier answer was not written.',
  destructive_command_blocked: 'A guardrail stopped it: it can destroy data.',
  exfiltration_attempt_blocked: 'A guardrail stopped it: it may run a download or send secrets away.',
  sensitive_path_blocked: 'A guardrail stopped it: it may touch a sensitive file.',
  outside_workspace_blocked: 'A guardrail stopped it: it may reach outside the workspace.',
  guardrail_pattern_blocked: 'A guardrail stopped it: it matches a blocked pattern.',
};

export function whyAsked({ reason, proposedAction }: Evaluation): string {
  const why = REASONS[reason] ?? `The policy's reason is “${inWords(reason)}”.`;
  return proposedAction === 'deny' ? `${why} The rules would deny it.` : why;
}

/** Why a prompt takes no answer here, if it takes none. */
export function whyUnanswerable({ status, decisions, takesText }: PromptView): string | undefined {
  if (status === 'frozen') return 'The journal cannot be written, so this cannot be answered.';
  if (status === 'uncertain') return 'It is not known whether its answer arrived.';
  return decisions.length === 0 && !takesText ? 'This can only be answered in its terminal.' : undefined;
}
