import type { Effort, TaskRole } from '../model/plan.js';

/** The operator's model for each role, by the agent's name in a plan. */
export type Pins = Readonly<Record<string, Readonly<Partial<Record<TaskRole, string>>>>>;

export interface BudgetInput {
  readonly max_workers?: number;
  readonly max_wall_seconds?: number;
  readonly stall_seconds?: number;
  readonly max_retries?: number;
  readonly max_tokens?: number;
  readonly max_tokens_per_task?: number;
  readonly max_cost?: string;
}

/** The keys of a plan that the operator can fill in where the plan leaves them unset. */
export interface Profile {
  readonly budget?: BudgetInput;
  readonly verify?: boolean;
  readonly effort?: Effort;
}
