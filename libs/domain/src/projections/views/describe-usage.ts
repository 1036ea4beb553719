import { displayLine } from '../../redaction/display.js';
import type { UsageView } from './usage-view.js';

const MODELS_CHARS = 200;

const UNMEASURED = 'unmeasured';

/** With commas. It avoids `Intl`, whose first use slows a command's start. */
export function countInWords(count: number | null, ifNone = UNMEASURED): string {
  return count === null ? ifNone : String(count).replace(/\B(?=(?:\d{3})+$)/g, ',');
}

/** An amount under a dollar keeps four places, so that a short job does not read as free. */
export function dollarsInWords(usd: number): string {
  if (usd > 0 && usd < 0.0001) return '<$0.0001';
  const [whole = '', fraction = ''] = usd.toFixed(usd < 1 ? 4 : 2).split('.');
  return `$${countInWords(Number(whole))}.${fraction.replace(/(?<=..)0+$/, '')}`;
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
export function omissionsOf({ unmeasured, unpriced }: UsageView, quote = (names: string) => names): string[] {
  const agents =
    unmeasured === 1 ? '1 agent reported no usage, and is' : `${unmeasured} agents reported no usage, and are`;
  return [
    ...(unmeasured > 0 ? [`${agents} left out.`] : []),
    ...(unpriced.length > 0
      ? [`The cost leaves out ${quote(modelsInWords({ models: unpriced }))}, for which the config had no price.`]
      : []),
  ];
}
