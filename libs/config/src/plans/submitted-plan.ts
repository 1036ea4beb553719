import { z } from 'zod';
import { GRANTS } from '#domain/grants';
import { Refusal } from '#domain/refusals';
import type { SpendLimits } from '#domain/run/model/usage';
import {
  PLAN_SIZES,
  type PlanLimits,
  RETRIES_MAX,
  SEND_BACKS,
  STALL_SECONDS_MIN,
  WORKERS_MAX,
} from '#domain/run/plans/limits';
import { withoutPlaceholders } from '#domain/run/plans/params';
import { TOKENS_MIN } from '#domain/run/plans/validate-spend';
import { PROMPT_BYTES_MAX, TASK_ID } from '#domain/run/plans/validate-task';
import { MICROS_PER_USD } from '#domain/run/usage/totals';
import type { Config } from '../config.js';
import { planFile, task } from './plan-schema.js';

/** Its card and its manifest must each fit in a message. */
const PLAN_BYTES_MAX = 128 * 1024;

/** The parts of a config by which one agent's plans are admitted. */
export interface PlanTools extends Pick<Config, 'prices'> {
  /** Even a plan that only reads waits for a person. */
  readonly approvesEvery: boolean;
  /** They allow no grant that the agent itself lacks. */
  readonly limits: PlanLimits;
  /** The only agents that a task may name. */
  readonly agents: Config['agents'];
}

/**
 * A plan as an agent gives it. It has no `env`, `params`, `cwd` or `labels`, and names no file, since each would change
 * what runs, or where, in a way that no rule judges.
 */
export function submittedPlan({ limits, agents }: PlanTools) {
  const between = (min: number, max = Number.MAX_SAFE_INTEGER) => z.int().min(min).max(max).optional();
  const names = agents.map(({ id }) => id);
  const submittedTask = task.omit({ cwd: true, env: true, labels: true, agent: true, instructions: true }).extend({
    id: z.string().regex(TASK_ID),
    agent: (names.length > 0 ? z.enum(names) : z.never()).optional().describe('Who does it. It needs a `prompt`.'),
    prompt: z
      .string()
      .max(PROMPT_BYTES_MAX)
      .optional()
      .describe('All that the agent is told. It has not seen your conversation.'),
    depends_on: z.array(z.string()).optional().describe('The tasks that come first. It is given their outputs.'),
    grants: z
      .array(z.enum(GRANTS))
      .optional()
      .describe(`In place of \`writes\`. Only of: ${limits.grants.join(', ')}.`),
    max_send_backs: between(0, SEND_BACKS.max),
  });
  const budget = z.strictObject({
    max_workers: between(1, WORKERS_MAX).describe('How many tasks run at once. 1 unless set.'),
    max_wall_seconds: between(1),
    stall_seconds: between(STALL_SECONDS_MIN),
    max_retries: between(0, RETRIES_MAX),
    max_tokens: between(TOKENS_MIN).describe('For the whole plan, cached ones included.'),
    max_tokens_per_task: between(TOKENS_MIN),
    max_cost: z.number().min(0.01).max(1_000_000).optional().describe('In dollars.'),
  });
  return planFile.pick({ description: true, setup: true, branch: true, effort: true }).extend({
    name: z.string().regex(TASK_ID),
    tasks: z.array(submittedTask).min(1).max(PLAN_SIZES[limits.size]),
    budget: budget.optional(),
  });
}

export type SubmittedPlanInput = z.infer<ReturnType<typeof submittedPlan>>;

export function limitsSetBy({ budget = {} }: SubmittedPlanInput): SpendLimits {
  const { max_tokens: maxTokens, max_cost: cost } = budget;
  return { maxTokens, maxCostMicros: cost && Math.round(cost * MICROS_PER_USD) };
}

/** The plan as a file would have it, for the same admission. It gets these limits where it sets none. */
export function planText(plan: SubmittedPlanInput, limits: SpendLimits): string {
  const own = limitsSetBy(plan);
  const micros = own.maxCostMicros ?? limits.maxCostMicros;
  const text = JSON.stringify({
    ...plan,
    description: plan.description && withoutPlaceholders(plan.description),
    tasks: plan.tasks.map((each) => ({ ...each, prompt: each.prompt && withoutPlaceholders(each.prompt) })),
    budget: {
      ...plan.budget,
      max_tokens: own.maxTokens ?? limits.maxTokens,
      max_cost: micros && (micros / MICROS_PER_USD).toFixed(6),
    },
  });
  const bytes = Buffer.byteLength(text);
  if (bytes <= PLAN_BYTES_MAX) return text;
  throw new Refusal(
    'plan_invalid',
    `The plan has ${bytes} bytes, and may have ${PLAN_BYTES_MAX}. Shorten its prompts.`,
  );
}
