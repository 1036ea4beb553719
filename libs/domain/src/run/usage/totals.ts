import type { Session } from '../model/state.js';
import type { ModelUsage, Tokens } from '../model/usage.js';

export const MICROS_PER_USD = 1_000_000;

export function tokensIn({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }: Tokens): number {
  return inputTokens + outputTokens + cacheReadTokens + cacheWriteTokens;
}

export function sumOf<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + amountOf(item), 0);
}

/** One entry for each model, in the order of first use. A model has no cost if any of its requests has none. */
export function byModel(usage: readonly ModelUsage[]): ModelUsage[] {
  const totals = new Map<string, ModelUsage>();
  for (const more of usage) {
    const before = totals.get(more.model);
    totals.set(more.model, before ? combined(before, more, (one, other) => one + other) : more);
  }
  return [...totals.values()];
}

/** What all of an agent's processes have spent. A model has an entry for each process that used it. */
export function usageOf({ earlierUsage, usage }: Session): ModelUsage[] {
  return [...earlierUsage, ...usage];
}

/** What a process's cumulative report adds to its last one. A cost that is known only now is added whole. */
export function addedBy(report: readonly ModelUsage[], { usage }: Session): ModelUsage[] {
  return report
    .map((now) => {
      const before = usage.find(({ model }) => model === now.model);
      if (!before) return now;
      return combined(now, { ...before, costMicros: before.costMicros ?? 0 }, (one, other) => Math.max(0, one - other));
    })
    .filter((added) => added.requests + tokensIn(added) + (added.costMicros ?? 0) > 0);
}

/** Whether it is known to call a model. Any other program spends nothing that Belay could miss. */
export function callsModel({ agent, task }: Session): boolean {
  return agent.adapter !== 'generic' || (task !== null && task.kind !== 'command');
}

function combined(one: ModelUsage, other: ModelUsage, combine: (one: number, other: number) => number): ModelUsage {
  return {
    model: one.model,
    requests: combine(one.requests, other.requests),
    inputTokens: combine(one.inputTokens, other.inputTokens),
    outputTokens: combine(one.outputTokens, other.outputTokens),
    cacheReadTokens: combine(one.cacheReadTokens, other.cacheReadTokens),
    cacheWriteTokens: combine(one.cacheWriteTokens, other.cacheWriteTokens),
    costMicros: one.costMicros === null || other.costMicros === null ? null : combine(one.costMicros, other.costMicros),
  };
}
