import { chooseFrom, meaningOf } from '../menu.js';
import type { Question } from '../question.js';
import type { Rule } from './policy.js';
import type { Verdict } from './verdict.js';

/** Whether a `questions` rule can answer this at all. A plain allow means yes, so it is for a yes/no question only. */
export function canAnswer({ action, choose }: Rule, { kind, menu }: Question): boolean {
  if (kind !== 'confirm' && kind !== 'question') return false;
  if (choose) return menu !== undefined && chooseFrom(menu, choose) !== undefined;
  return kind === 'confirm' || (action !== 'allow' && menu !== undefined);
}

/** Adds what the rule chooses to its verdict. To choose No is to deny, and is recorded as that. */
export function withChoice(verdict: Verdict, { choose }: Rule, { menu }: Question): Verdict {
  const options = choose && menu && chooseFrom(menu, choose);
  if (!options) return verdict;
  const action = meaningOf(menu, options);
  return action ? { ...verdict, action, proposedAction: action } : { ...verdict, options };
}
