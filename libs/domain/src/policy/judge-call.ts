import type { Question } from '../question.js';
import type { Reason } from '../reasons.js';
import { guardrailAgainst, judge, ruleVerdicts, type Asker } from './judge.js';
import { possibleUses } from './named-in-arguments.js';
import type { Policy, Rule } from './policy.js';
import type { PartVerdict, Verdict } from './verdict.js';

export interface CallVerdict extends Verdict {
  /** The call must not run until the policy or a person has answered it. Otherwise it is left to the agent. */
  readonly holds: boolean;
}

/** Why a rule might match. */
const DOUBTS: readonly Reason[] = ['expansion_may_match', 'call_unreadable', 'engine_unavailable'];
/** No rule names this command or file. */
const UNNAMED = '\u{e000}';
/** Why nothing is known of what a part does, so that any deny might match it. */
const UNKNOWN: readonly Reason[] = ['command_unreadable', 'command_too_large'];

/**
 * What the policy makes of a tool call that the agent has not asked about. The default action is for what an agent
 * asks, so here only a deny, an ask rule, a guardrail or a doubt about one of those holds the call.
 */
export function judgeCall(policy: Policy, question: Question, context: Asker): CallVerdict {
  const { parts, ...verdict } = judge(policy, question, context);
  const holdFor = (reason: Reason, rule: string | null): CallVerdict =>
    verdict.action === 'deny' || policy.dryRun
      ? { ...verdict, holds: true }
      : { ...verdict, action: 'ask', reason, rule, holds: true };
  const suspected = suspectedDeny(policy, question, context);
  if (verdict.action === 'allow')
    return suspected ? holdFor('call_unreadable', suspected) : { ...verdict, holds: false };
  if (verdict.reason === 'engine_unavailable') return { ...verdict, holds: true };

  const objections = ruleVerdicts(policy, question, context).filter((each) => objects(each, policy));
  const denied = objections.find(({ action }) => action === 'deny');
  if (denied && verdict.action === 'deny') return { ...denied, holds: true };
  const stopped = denied ?? objections[0] ?? parts.find((part) => isInDoubt(part, policy));
  if (stopped) return holdFor(stopped.reason, stopped.rule);
  if (suspected) return holdFor('call_unreadable', suspected);
  if (!question.exact && stoppersOf(policy).length > 0) return holdFor('call_unreadable', null);
  // A tool of the agent's own, such as its to-do list, has nothing that a guardrail could read.
  const guardrail = question.kind === 'other' ? undefined : guardrailAgainst(policy, question, context);
  if (guardrail) return holdFor(guardrail, verdict.rule);
  const isInert = question.kind === 'other' && question.risk === 'low';
  return { ...verdict, holds: policy.unasked === 'ask' && !isInert };
}

/** Whether a rule that denies or asks matches, or might. */
function objects({ action, reason, rule }: Verdict, policy: Policy): boolean {
  if (action === 'allow') return false;
  return reason === 'rule_match' ? stoppersOf(policy).some(({ name }) => name === rule) : DOUBTS.includes(reason);
}

/** Whether too little is known of a part to say that no such rule matches. */
export function isInDoubt({ reason, kind }: PartVerdict, policy: Policy): boolean {
  const stoppers = stoppersOf(policy);
  if (reason === 'path_unresolved') return stoppers.some(({ match }) => match.paths ?? match.pathRegex);
  return UNKNOWN.includes(reason) && kind === 'command' && stoppers.some(mayMatchCommand);
}

/** The rule that denies a command or a path which is among the arguments of an MCP tool, or of another unknown one. */
function suspectedDeny(policy: Policy, question: Question, context: Asker): string | undefined {
  const denying = (use: Question) =>
    ruleVerdicts(policy, use, context).flatMap(({ action, rule }) => (action === 'deny' && rule) || []);
  return possibleUses(question).flatMap((use) => {
    const rules = denying(use);
    // A rule about all commands or all files would stop every tool that names one.
    const general = rules.length > 0 ? denying({ ...use, subject: UNNAMED }) : [];
    return rules.filter((rule) => !general.includes(rule));
  })[0];
}

/** The rules that deny or ask. One with no matcher is left out: it is a repository's dry run, which only stops allows. */
function stoppersOf({ rules, restrictions }: Policy): Rule[] {
  return [...rules, ...restrictions].filter(({ action, match }) => action !== 'allow' && Object.keys(match).length > 0);
}

function mayMatchCommand({ match: { hosts, tools, questions, kinds, paths } }: Rule): boolean {
  return !(hosts ?? tools ?? questions) && (paths !== undefined || (kinds?.includes('command') ?? true));
}
