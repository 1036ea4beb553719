import type { Session } from '../../run/model/state.js';
import type { ModelUsage, Tokens } from '../../run/model/usage.js';
import { callsModel, MICROS_PER_USD, sumOf, tokensIn, usageOf } from '../../run/usage/totals.js';

/** Each figure is null if nothing was reported. */
export interface UsageView {
  /** Leaves out the cached ones. */
  readonly inputTokens: number | null;
  readonly outputTokens: number | null;
  readonly cacheReadTokens: number | null;
  readonly cacheWriteTokens: number | null;
  /** All four kinds. A limit on tokens counts these. */
  readonly totalTokens: number | null;
  /** How many replies the models gave. */
  readonly requests: number | null;
  /** An estimate, which leaves out the models in `unpriced`. */
  readonly costUsd: number | null;
  /** The models that ran, the most used first. */
  readonly models: readonly string[];
  readonly unpriced: readonly string[];
  /** How many agents reported nothing, and so are left out. */
  readonly unmeasured: number;
}

export function usageView(spent: readonly ModelUsage[], unmeasured = 0): UsageView {
  const total = (name: keyof Tokens | 'requests') => (spent.length > 0 ? sumOf(spent, (each) => each[name]) : null);
  const costs = spent.flatMap(({ costMicros }) => costMicros ?? []);
  const tokens = new Map<string, number>();
  for (const each of spent) tokens.set(each.model, (tokens.get(each.model) ?? 0) + tokensIn(each));
  return {
    inputTokens: total('inputTokens'),
    outputTokens: total('outputTokens'),
    cacheReadTokens: total('cacheReadTokens'),
    cacheWriteTokens: total('cacheWriteTokens'),
    totalTokens: spent.length > 0 ? sumOf(spent, tokensIn) : null,
    requests: total('requests'),
    costUsd: costs.length > 0 ? sumOf(costs, Number) / MICROS_PER_USD : null,
    models: [...tokens].sort(([, one], [, other]) => other - one).map(([model]) => model),
    unpriced: [...new Set(spent.filter(({ costMicros }) => costMicros === null).map(({ model }) => model))],
    unmeasured,
  };
}

/** What these agents have spent, in all their processes. */
export function usageOfAll(sessions: readonly Session[]): UsageView {
  const isSilent = (session: Session) => session.process > 0 && callsModel(session) && usageOf(session).length === 0;
  return usageView(sessions.flatMap(usageOf), sessions.filter(isSilent).length);
}
