import { meteringOf } from '#agents/registry';
import type { AgentConfig, Config } from '#config/config';
import type { LaunchBody } from '#contracts/api/http';
import { Refusal } from '#domain/refusals';
import type { Spending, SpendLimits } from '#domain/run/model/usage';
import { whyUnenforceable } from '#domain/run/usage/limits';
import { MICROS_PER_USD } from '#domain/run/usage/totals';

/** A launch's limits on spend. It is refused if one of its agents could not be held to them. */
export function limitsOf(body: LaunchBody | undefined, agents: readonly AgentConfig[], config: Config): SpendLimits {
  const limits = {
    ...(body?.maxTokens && { maxTokens: body.maxTokens }),
    ...(body?.maxCostUsd && { maxCostMicros: Math.round(body.maxCostUsd * MICROS_PER_USD) }),
  };
  for (const { id, adapter } of agents) {
    const why = whyUnenforceable(limits, meteringOf(adapter), config.prices);
    if (why) throw new Refusal('request_invalid', `The limit cannot be kept, since ${id} ${why}.`);
  }
  return limits;
}

export function spendingOf({ prices }: Config, limits: SpendLimits = {}): { spending?: Spending } {
  return prices.length + Object.keys(limits).length > 0 ? { spending: { prices, ...limits } } : {};
}
