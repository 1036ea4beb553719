import type { Question, ResolvedPaths } from '../question.js';
import type { Reason } from '../reasons.js';
import { guardrailAgainst, judge } from './judge.js';
import type { Policy, Rule } from './policy.js';
import type { PartVerdict, Verdict } from './verdict.js';

export interface CallVerdict extends Verdict {
  /** The call must not run until the policy or a person has answered it. Otherwise it is left to the agent. */
  readonly holds: boolean;
}

/** Why nothing is known of what a part does, so that any deny might match it. */
const UNKNOWN: readonly Reason[] = ['command_unreadable', 'command_too_large'];

/**
 * What the policy makes of a tool call that the agent has not asked about. The default action is for what an agent
 * asks, so here only a deny, an ask rule, a guardrail or a doubt about one of those holds the call.
 */
export function judgeCall(
  policy: Policy,
  question: Question,
  context: ResolvedPaths & { readonly agentId: string },
): CallVerdict {
  const { parts, ...verdict } = judge(policy, question, context);
  if (verdict.action === 'allow') return { ...verdict, holds: false };
  const holdFor = (reason: Reason, rule: string | null): CallVerdict =>
    verdict.action === 'deny' || policy.dryRun
      ? { ...verdict, holds: true }
      : { ...verdict, reason, rule, holds: true };
  if (verdict.reason === 'engine_unavailable') return { ...verdict, holds: true };

  const stopped = parts.find((part) => stops(part, policy));
  if (stopped) return holdFor(stopped.reason, stopped.rule);
  if (!question.exact && stoppersOf(policy).length > 0) return holdFor('call_unreadable', null);
  // A tool of the agent's own, such as its to-do list, has nothing that a guardrail could read.
  const guardrail = question.kind === 'other' ? undefined : guardrailAgainst(policy, question, context);
  if (guardrail) return holdFor(guardrail, verdict.rule);
  const isInert = question.kind === 'other' && question.risk === 'low';
  return { ...verdict, holds: policy.unasked === 'ask' && !isInert };
}

function stops({ action, reason, rule, kind }: PartVerdict, policy: Policy): boolean {
  if (action === 'allow') return false;
  if (reason === 'expansion_may_match' || reason === 'call_unreadable') return true;
  const stoppers = stoppersOf(policy);
  if (reason === 'rule_match') return stoppers.some(({ name }) => name === rule);
  if (reason === 'path_unresolved') return stoppers.some(({ match }) => match.paths ?? match.pathRegex);
  return UNKNOWN.includes(reason) && kind === 'command' && stoppers.some(mayMatchCommand);
}

/** The rules that deny or ask. One with no matcher is left out: it is a repository's dry run, which only stops allows. */
function stoppersOf({ rules, restrictions }: Policy): Rule[] {
  return [...rules, ...restrictions].filter(({ action, match }) => action !== 'allow' && Object.keys(match).length > 0);
}

function mayMatchCommand({ match: { hosts, tools, questions, kinds, paths } }: Rule): boolean {
  return !(hosts ?? tools ?? questions) && (paths !== undefined || (kinds?.includes('command') ?? true));
}
