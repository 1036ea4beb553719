import type { Judgement } from '#domain/policy/judge';
import type { Verdict } from '#domain/policy/verdict';
import { displayLine } from '#domain/redaction/display';
import { paint } from '../../output/print.js';

const PART_CHARS = 200;
const COLOURS = { allow: 'green', ask: 'yellow', deny: 'red' } as const;

const REASONS: Readonly<Record<string, string>> = {
  default_action: 'no rule matches',
  risk_not_low: 'only a rule that names the subject can allow this',
  subject_not_exact: 'the subject may be cut or altered on screen',
  option_not_covered: 'a * does not cover what can run code or write files, nor an expansion that might',
  expansion_may_match: 'the rule could match once the shell has expanded this',
  path_unresolved: 'where the path leads cannot be told',
  sensitive_event: 'a credential is always left to a person',
  dry_run: 'the policy is a dry run',
  destructive_command_blocked: 'the guardrail against destructive commands',
  exfiltration_attempt_blocked: 'the guardrail against exfiltration',
  sensitive_path_blocked: 'it names a sensitive path, or one that cannot be told',
  outside_workspace_blocked: 'it names a path outside the workspace, or one that cannot be told',
  guardrail_pattern_blocked: 'it matches one of the blocked patterns',
};

/** A judgement that is safe to print. */
export function shownJudgement(judgement: Judgement, redact: (text: string) => string): Judgement {
  const parts = judgement.parts.map((part) => ({ ...part, text: displayLine(redact(part.text), PART_CHARS) }));
  return { ...judgement, parts };
}

export function verdictInWords({
  action,
  rule,
  reason,
  why,
}: Omit<Verdict, 'proposedAction'> & { why?: string }): string {
  const words = why ?? REASONS[reason];
  const details = [
    rule !== null && `rule ${displayLine(rule, 64)}`,
    reason !== 'rule_match' && (words ? `${reason}: ${words}` : reason),
  ];
  return `${paint(COLOURS[action], action)} (${details.filter(Boolean).join(', ')})`;
}

export function partsInWords({ parts }: Judgement): string[] {
  const labels = parts.map(({ kind, text }) =>
    kind === 'command' ? text || '(the whole command)' : `${kind} ${text}`,
  );
  const width = Math.min(48, Math.max(...labels.map((label) => label.length)));
  return parts.map((part, at) => `  ${(labels[at] ?? '').padEnd(width)}  ${verdictInWords(part)}`);
}
