import { displayLine } from '../../redaction/display.js';
import type { Budget } from '../../run/model/plan.js';
import { MICROS_PER_USD } from '../../run/usage/totals.js';
import { countInWords, dollarsInWords, UNMEASURED } from '../../run/usage/amounts.js';
import type { UsageRow } from './usage-report.js';
import type { UsageView } from './usage-view.js';

export { dollarsInWords };

const MODELS_CHARS = 200;

export function groupOf({ runId, agentId, model, person, day }: UsageRow): string {
  return runId ?? agentId ?? model ?? person ?? day ?? '(not reported)';
}

/** A total that leaves something out ends in a plus sign. */
export function costInWords({ costUsd, totalTokens, unpriced, unmeasured }: UsageView): string {
  if (costUsd === null) return totalTokens === null ? UNMEASURED : 'no price';
  return `${dollarsInWords(costUsd)}${unpriced.length + unmeasured > 0 ? '+' : ''}`;
}

export function modelsInWords({ models }: Pick<UsageView, 'models'>): string {
  return displayLine(models.join(', '), MODELS_CHARS);
}

/** A few words for a table or a tile. Empty for a program that calls no model, and for a view from release 0.1.0. */
export function spendInWords(usage: UsageView | undefined): string {
  if (!usage) return '';
  if (usage.totalTokens === null) return usage.unmeasured > 0 ? UNMEASURED : '';
  return `${countInWords(usage.totalTokens)} tokens${usage.costUsd === null ? '' : `, about ${costInWords(usage)}`}`;
}

/** As `spendInWords`, with the models that ran. */
export function usageInWords(usage: UsageView): string {
  return `${spendInWords(usage)}${usage.models.length > 0 ? `, on ${modelsInWords(usage)}` : ''}`;
}

/** The columns of a table of usage, by their headings. */
export const USAGE_COLUMNS: Readonly<Record<string, (usage: UsageView) => string>> = {
  Input: ({ inputTokens }) => countInWords(inputTokens),
  Output: ({ outputTokens }) => countInWords(outputTokens, ''),
  'Cache read': ({ cacheReadTokens }) => countInWords(cacheReadTokens, ''),
  'Cache write': ({ cacheWriteTokens }) => countInWords(cacheWriteTokens, ''),
  'Est. cost': (usage) => (usage.totalTokens === null ? '' : costInWords(usage)),
};

/** A sentence for each thing that a total leaves out. */
export function omissionsOf({ unmeasured, unpriced, costUsd }: UsageView, quote = (names: string) => names): string[] {
  const agents =
    unmeasured === 1 ? '1 agent reported no usage, and is' : `${unmeasured} agents reported no usage, and are`;
  return [
    ...(unmeasured > 0 ? [`${agents} left out.`] : []),
    ...(unpriced.length > 0
      ? [
          `${costUsd === null ? 'The cost is not known for' : 'The cost leaves out'} ${quote(modelsInWords({ models: unpriced }))}, for which the config had no price.`,
        ]
      : []),
  ];
}

/** A task's model, calls and spend, as far as it has any. A server of release 0.1.0 sends none of them. */
export function workInWords({ calls = 0, usage }: { readonly calls?: number; readonly usage?: UsageView }): string[] {
  const called = calls > 0 && `${countInWords(calls)} call${calls === 1 ? '' : 's'}`;
  return [usage && modelsInWords(usage), called, spendInWords(usage)].filter((words): words is string =>
    Boolean(words),
  );
}

/** A plan's limits on spend. Empty if it has none. */
export function limitsInWords({ maxTokens, maxTokensPerTask, maxCostMicros }: Budget): string {
  return [
    maxTokens && `${countInWords(maxTokens)} tokens`,
    maxTokensPerTask && `${countInWords(maxTokensPerTask)} tokens a task`,
    maxCostMicros && dollarsInWords(maxCostMicros / MICROS_PER_USD),
  ]
    .filter(Boolean)
    .join(', ');
}

/** A plan's total beside its limits, and what the total leaves out. Empty if no task calls a model. */
export function planSpendInWords({ usage, budget }: { readonly usage?: UsageView; readonly budget: Budget }): string {
  const [spent, limits] = [spendInWords(usage), limitsInWords(budget)];
  if (!usage || !spent) return '';
  const omissions = usage.totalTokens === null ? [] : omissionsOf(usage);
  return [`Spend: ${spent}${limits && ` (limit: ${limits})`}.`, ...omissions].join(' ');
}
