import { countInWords } from '../usage/amounts.js';
import type { Budget, ValidPlan, ValidTask } from '../model/plan.js';
import { parseDollars } from '../usage/limits.js';
import type { BudgetInput } from './choices.js';
import type { ValidationContext } from './validate-task.js';

/** An agent's first requests alone take about this many tokens. */
export const TOKENS_MIN = 50_000;
/** What reading a repository takes, and reading the briefings of other tasks, at the least. */
const LIKELY_TOKENS = { first: 500_000, later: 60_000 };

type Limits = Pick<Budget, 'maxTokens' | 'maxTokensPerTask' | 'maxCostMicros'>;

const agentTasks = (tasks: readonly ValidTask[]) => tasks.filter(({ work }) => 'agent' in work);
const tasksInWords = (count: number) => `${count} agent task${count === 1 ? '' : 's'}`;

/** A plan's limits on tokens and cost. One that is 0 or left out is absent. */
export function validateSpend(input: BudgetInput, tasks: readonly ValidTask[], context: ValidationContext): Limits {
  const refuse = (key: keyof BudgetInput, message: string) => context.refuse(['budget', key], message);
  const { max_tokens: total = 0, max_tokens_per_task: cap = 0, max_cost: cost = '0' } = input;
  const count = agentTasks(tasks).length;
  const times = (each: number) => `${tasksInWords(count)} × ${countInWords(each)}`;
  const needs = (each: number) => `is ${countInWords(total)}, less than ${times(each)} = ${countInWords(count * each)}`;
  const hasCap = `is ${countInWords(cap)}`;
  if (cap && cap < TOKENS_MIN)
    refuse('max_tokens_per_task', `${hasCap}, and an agent needs at least ${countInWords(TOKENS_MIN)} to do anything`);
  else if (!Number.isSafeInteger(count * cap))
    refuse('max_tokens_per_task', `${hasCap}, and ${times(cap)} is more than can be counted. Lower it`);
  else if (total && cap > total)
    refuse('max_tokens_per_task', `${hasCap}, more than the ${countInWords(total)} of max_tokens. Lower it`);
  else if (total && total < count * cap) refuse('max_tokens', `${needs(cap)}. Raise it, or lower max_tokens_per_task`);
  if (total && total < count * TOKENS_MIN) refuse('max_tokens', `${needs(TOKENS_MIN)}, the least that they need`);

  const micros = parseDollars(cost);
  if (micros === undefined) refuse('max_cost', `is "${cost}", and must be an amount of dollars, such as 5 or 0.50`);

  const wanted = {
    max_tokens: total && { maxTokens: total },
    max_tokens_per_task: cap && { maxTokens: cap },
    max_cost: micros && { maxCostMicros: micros },
  };
  for (const [key, limit] of Object.entries(wanted)) {
    const [task, why] =
      tasks.map((each) => [each, limit && context.whyUnlimited?.(each, limit)] as const).find(([, why]) => why) ?? [];
    if (task) context.refuse(['budget', key], `cannot be kept, since the agent of the task "${task.id}" ${why}`);
  }
  return {
    ...(total && { maxTokens: total }),
    ...(cap && { maxTokensPerTask: cap }),
    ...(micros && { maxCostMicros: micros }),
  };
}

/** For a total that is allowed, and will probably run out. */
export function smallTotalWarning({ budget: { maxTokens }, tasks }: ValidPlan): string | undefined {
  const setup = tasks.find(({ added }) => added === 'setup')?.id;
  const later = agentTasks(tasks).filter(({ dependsOn }) => dependsOn.some((id) => id !== setup)).length;
  const likely = (agentTasks(tasks).length - later) * LIKELY_TOKENS.first + later * LIKELY_TOKENS.later;
  if (maxTokens === undefined || maxTokens >= likely) return undefined;
  return `max_tokens looks too small: these tasks may well take ${countInWords(likely)}. Cached tokens count too, so reading a repository takes ${countInWords(LIKELY_TOKENS.first)} or more.`;
}
