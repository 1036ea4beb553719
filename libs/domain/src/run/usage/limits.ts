import type { Run } from '../model/state.js';
import type { Metering, ModelUsage, Price, SpendLimits } from '../model/usage.js';
import { MICROS_PER_USD, sumOf, tokensIn } from './totals.js';

const DOLLARS = /^\$?(\d{1,9}(?:\.\d{1,6})?|\.\d{1,6})$/;

/** An amount such as `5`, `0.50` or `$2.50`, in millionths of a dollar. */
export function parseDollars(text: string): number | undefined {
  const amount = DOLLARS.exec(text.trim())?.[1];
  return amount === undefined ? undefined : Math.round(Number(amount) * MICROS_PER_USD);
}

export function hasSpendLimit({ spending, plan }: Run): boolean {
  return limitsSpend(plan?.budget ?? spending);
}

export function limitsSpend(limits: SpendLimits & { readonly maxTokensPerTask?: number }): boolean {
  return (limits.maxTokens ?? limits.maxTokensPerTask ?? limits.maxCostMicros) !== undefined;
}

/** A limit on cost cannot be kept once a model without a price has run, so that counts as reaching it. */
export function limitReached(
  spent: readonly ModelUsage[],
  { maxTokens = Infinity, maxCostMicros }: SpendLimits,
): 'token_limit' | 'cost_limit' | 'unpriced' | undefined {
  if (sumOf(spent, tokensIn) >= maxTokens) return 'token_limit';
  if (maxCostMicros === undefined) return undefined;
  if (sumOf(spent, ({ costMicros }) => costMicros ?? 0) >= maxCostMicros) return 'cost_limit';
  return spent.some(({ costMicros }) => costMicros === null) ? 'unpriced' : undefined;
}

/** What keeps an agent from being held to these limits, and the fix. It goes after the agent's name. */
export function whyUnenforceable(
  { maxTokens, maxCostMicros }: SpendLimits,
  metering: Metering,
  prices: readonly Price[],
): string | undefined {
  if ((maxTokens ?? maxCostMicros) === undefined) return undefined;
  if (metering === null) return 'does not report its usage as it works. Remove the limit';
  const lacksPrice = maxCostMicros !== undefined && metering === 'tokens' && prices.length === 0;
  return lacksPrice ? 'reports no cost. Add its models to `prices` in the config, or limit its tokens' : undefined;
}
