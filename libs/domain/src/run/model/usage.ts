export interface Tokens {
  /** Leaves out the cached ones. */
  readonly inputTokens: number;
  /** Includes the model's reasoning. */
  readonly outputTokens: number;
  readonly cacheReadTokens: number;
  readonly cacheWriteTokens: number;
}

/** What was spent on one model. */
export interface ModelUsage extends Tokens {
  readonly model: string;
  readonly requests: number;
  /** An estimate, in whole millionths of a dollar. Null if neither the operator nor the agent has a price for it. */
  readonly costMicros: number | null;
}

/** What the operator pays for a million tokens of each kind, in dollars. In `model`, `*` stands for any text. */
export interface Price {
  readonly model: string;
  readonly input: number;
  readonly output: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
}

/** What an agent reports as it works. One that reports `cost` reports tokens too. */
export type Metering = 'cost' | 'tokens' | null;

export interface SpendLimits {
  /** Counts tokens of all four kinds. */
  readonly maxTokens?: number | undefined;
  readonly maxCostMicros?: number | undefined;
}

/** How a run's usage is priced, and where the run ends. A plan has its limits in its budget. */
export interface Spending extends SpendLimits {
  readonly prices: readonly Price[];
}

export const USAGE_GROUPS = ['run', 'agent', 'model', 'person', 'day'] as const;
export type UsageGroup = (typeof USAGE_GROUPS)[number];

/** A passing fault of the provider, a model that it does not serve, a fault of the key or the bill, or anything else. */
export const ERROR_CLASSES = ['transient', 'model_refused', 'account', 'unknown'] as const;
export type ErrorClass = (typeof ERROR_CLASSES)[number];
