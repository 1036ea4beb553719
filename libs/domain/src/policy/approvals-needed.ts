import type { Question } from '../question.js';
import { judge, ruleVerdicts, type Asker } from './judge.js';
import { isInDoubt } from './judge-call.js';
import type { Policy, Rule } from './policy.js';

/** How many different people must allow a request, and the rule that says so. */
export interface Quorum {
  readonly needed: number;
  readonly rule: string;
}

const needsSeveral = ({ approvals = 1 }: Rule) => approvals > 1;

export function hasQuorumRules({ rules, restrictions }: Policy): boolean {
  return rules.some(needsSeveral) || restrictions.some(needsSeveral);
}

/**
 * The largest quorum among the rules that match a question, or might. Only an earlier allow makes an exception: a rule
 * that asks one person about the same thing does not stand in for it.
 */
export function quorumFor(policy: Policy, question: Question, asker: Asker): Quorum | undefined {
  const applies = (rule: Rule) => {
    const earlier = policy.rules.slice(0, Math.max(0, policy.rules.indexOf(rule)));
    const alone = { ...policy, rules: [...earlier.filter(({ action }) => action === 'allow'), rule], restrictions: [] };
    return (
      ruleVerdicts(alone, question, asker).some(
        (verdict) => verdict.rule === rule.name || verdict.reason === 'engine_unavailable',
      ) || judge(alone, question, asker).parts.some((part) => isInDoubt(part, alone))
    );
  };
  const quorums = [...policy.rules, ...policy.restrictions].filter(needsSeveral).filter(applies);
  return quorums
    .map(({ name, approvals = 1 }) => ({ needed: approvals, rule: name }))
    .sort((a, b) => b.needed - a.needed)[0];
}
