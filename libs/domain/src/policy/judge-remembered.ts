import type { Question } from '../question.js';
import { judge, type Asker } from './judge.js';
import type { Policy, Rule } from './policy.js';
import { type RememberedRule, ruleNameOf } from './remembered-rule.js';
import type { Verdict } from './verdict.js';

/** The same object each time, so that it is compiled once. */
const allows = new WeakMap<RememberedRule, Rule>();

/** They come last, so any rule that denies or asks is met first, and guardrails stop them as they stop any allow. */
export function withAllows(policy: Policy, added: readonly Rule[]): Policy {
  return { ...policy, rules: [...policy.rules, ...added] };
}

/** The policy's own verdict, unless that is an ask which the remembered rules turn into an allow. */
export function judgeRemembered<Judged extends Verdict>(
  judgeBy: (policy: Policy, question: Question, asker: Asker) => Judged,
  { policy, remembered }: { readonly policy: Policy; readonly remembered: readonly RememberedRule[] },
  question: Question,
  asker: Asker,
): Judged {
  const own = judgeBy(policy, question, asker);
  if (own.action !== 'ask' || remembered.length === 0) return own;
  const added = remembered.map(allowOf);
  const extended = withAllows(policy, added);
  const verdict = judgeBy(extended, question, asker);
  if (verdict.action !== 'allow') return own;
  const used = judge(extended, question, asker).parts.find(({ rule }) => added.some(({ name }) => name === rule));
  return { ...verdict, reason: 'remembered', rule: used?.rule ?? verdict.rule };
}

function allowOf(remembered: RememberedRule): Rule {
  const rule = allows.get(remembered) ?? { name: ruleNameOf(remembered), match: remembered.match, action: 'allow' };
  allows.set(remembered, rule);
  return rule;
}
