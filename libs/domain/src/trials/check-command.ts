import { type Asker, judge, type Judgement } from '../policy/judge.js';
import { judgeCall } from '../policy/judge-call.js';
import { judgeRemembered } from '../policy/judge-remembered.js';
import type { Policy } from '../policy/policy.js';
import type { RememberedRule } from '../policy/remembered-rule.js';
import { CHOICES, type Question } from '../question.js';
import { redactCommand, secretsInCommand } from '../redaction/redact-command.js';
import type { Redactor } from '../redaction/redactor.js';
import { shownJudgement } from './shown-judgement.js';

export interface CheckedCommand extends Judgement {
  /** An agent that does not ask about the command is not held. */
  readonly runsUnasked: boolean;
}

/** What the rules make of a command that nobody has asked about, as it is safe to show. */
export function checkCommand(
  rules: { readonly policy: Policy; readonly remembered: readonly RememberedRule[] },
  command: string,
  asker: Asker,
  redactor: Redactor,
): CheckedCommand {
  const question = questionAbout(command);
  // A secret may be recognisable only in the whole command, so those found there are hidden in each part too.
  const found = secretsInCommand(command, redactor).map(({ start, end }) => command.slice(start, end));
  const forParts =
    found.length > 0 ? redactor.with(...found.filter((secret) => secret.length > 3).slice(0, 100)) : redactor;
  return {
    ...shownJudgement(judgeRemembered(judge, rules, question, asker), (text) => redactCommand(text, forParts)),
    runsUnasked: !judgeRemembered(judgeCall, rules, question, asker).holds,
  };
}

export function questionAbout(command: string): Question {
  return {
    kind: 'command',
    summary: 'Run a command',
    subject: command,
    exact: true,
    risk: 'unknown',
    choices: CHOICES,
    takesText: false,
    toolCall: null,
    screenDisagrees: false,
  };
}
