import { type ValidationContext, validateTask, type KeyPath, type TaskInput } from './validate-task.js';
import { DEFAULT_BUDGET, RETRIES_MAX, PLAN_SIZES, STALL_SECONDS_MIN, WORKERS_MAX } from './limits.js';
import { planWrites } from '../../grants.js';
import type { Profile } from './choices.js';
import { isBranchName } from './branch.js';
import { validateSetup, withSetup } from './setup.js';
import { validateSpend } from './validate-spend.js';
import { inDependencyOrder } from './order.js';
import { missingParamMessage, PARAM_NAME, Params } from './params.js';
import type { ValidPlan, ValidTask, Budget } from '../model/plan.js';

const SECONDS_MAX = Math.floor(Number.MAX_SAFE_INTEGER / 1000);

/** A plan as its file has it, with each value of the right type and nothing else checked. */
export interface PlanInput extends Profile {
  readonly name: string;
  readonly description?: string;
  readonly params?: readonly string[];
  readonly labels?: readonly string[];
  readonly setup?: string;
  readonly branch?: string;
  readonly model_fallback?: boolean;
  readonly tasks?: readonly TaskInput[];
}

/** Checks a plan and fills in its parameters. Each problem goes to `refuse`, and then the result is undefined. */
export function validatePlan(
  input: PlanInput,
  values: Readonly<Record<string, string>>,
  given: Omit<ValidationContext, 'params'>,
): ValidPlan | undefined {
  const refused: KeyPath[] = [];
  const params = new Params(values);
  const refuse = (path: KeyPath, message: string) => {
    refused.push(path);
    given.refuse(path, message);
  };
  const context = { ...given, params, refuse };
  const { tasks: written = [], setup, branch } = input;
  if (!validateSize(written.length && written.length + Number(setup !== undefined), context)) return undefined;

  const description = params.fill(input.description ?? '', (name) =>
    refuse(['description'], missingParamMessage(name)),
  );
  for (const [at, name] of (input.params ?? []).entries()) {
    if (!PARAM_NAME.test(name)) refuse(['params', at], `is "${name}", which is not a name for a variable`);
    else if (!params.use(name)) refuse(['params', at], missingParamMessage(name));
  }
  const tasks = written.flatMap((task, at) => validateTask(withEffort(task, input), at, written, context) ?? []);
  const budget = {
    ...validateBudget(input.budget ?? {}, context),
    ...validateSpend(input.budget ?? {}, tasks, context),
  };
  const preparing = validateSetup(setup, written, context);
  if (branch !== undefined && !isBranchName(branch))
    refuse(['branch'], `is "${branch}", and must be a name such as fix/login, of letters, digits, _, . and -`);
  else if (branch !== undefined && setup === undefined && !planWrites({ tasks }))
    refuse(['branch'], 'is for a plan that writes, and no task of this one can');
  for (const name of params.unused) refuse([], `the parameter "${name}" is given, and nothing in the plan uses it`);
  if (refused.length > 0) return undefined;

  const ordered = orderOf(tasks, context);
  const labels = [...new Set([input, ...written].flatMap((each) => each.labels ?? []))];
  return (
    ordered &&
    deepFreeze({
      name: input.name,
      description,
      budget,
      labels,
      tasks: withSetup(preparing, ordered),
      ...(branch && { branch }),
      ...(input.model_fallback && { modelFallback: true as const }),
    })
  );
}

/** The parameters that a plan declares, fills in or reads. */
export function paramsUsedBy({ description = '', params: declared = [], setup = '', tasks = [] }: PlanInput): string[] {
  const params = new Params({});
  for (const name of declared) params.use(name);
  for (const text of [description, ...tasks.map(({ prompt = '' }) => prompt)]) params.fill(text, () => undefined);
  for (const { command = [], shell = '' } of tasks) params.useThoseReadBy([...command, shell].join(' '));
  params.useThoseReadBy(setup);
  return params.names;
}

function withEffort(task: TaskInput, { effort }: PlanInput): TaskInput {
  return effort && task.prompt !== undefined ? { effort, ...task } : task;
}

function validateSize(count: number, { limits: { enabled, size }, refuse }: ValidationContext): boolean {
  if (!enabled) refuse([], 'plans are turned off by `plans.enabled` in the config');
  else if (count === 0) refuse(['tasks'], 'must have at least one task');
  else if (count > PLAN_SIZES[size]) {
    const moved = size === 'unrestricted' ? 'Split it in two' : 'Choose a larger one with `plans.size` in the config';
    refuse(['tasks'], `has ${count} tasks, and the size "${size}" takes at most ${PLAN_SIZES[size]}. ${moved}`);
  } else return true;
  return false;
}

function validateBudget(budget: NonNullable<PlanInput['budget']>, { limits, refuse }: ValidationContext): Budget {
  const within = (key: keyof typeof budget, value: number, min: number, max: number) => {
    if (value < min || value > max) refuse(['budget', key], `is ${value}, and must be from ${min} to ${max}`);
    return value;
  };
  const duration = (key: 'max_wall_seconds' | 'stall_seconds', min: number) =>
    budget[key] ? within(key, budget[key], min, SECONDS_MAX) * 1000 : undefined;
  return {
    workers: within('max_workers', budget.max_workers ?? DEFAULT_BUDGET.workers, 1, WORKERS_MAX),
    wallMs: duration('max_wall_seconds', 1) ?? DEFAULT_BUDGET.wallMs,
    stallMs: duration('stall_seconds', STALL_SECONDS_MIN) ?? DEFAULT_BUDGET.stallMs,
    retries: within('max_retries', budget.max_retries ?? DEFAULT_BUDGET.retries, 0, RETRIES_MAX),
    launches: limits.launches,
  };
}

function orderOf(tasks: readonly ValidTask[], { refuse }: ValidationContext): ValidTask[] | undefined {
  const sorted = inDependencyOrder(tasks);
  if ('order' in sorted) return sorted.order;
  const at = tasks.findIndex(({ id }) => id === sorted.cycle[0]);
  refuse(['tasks', at, 'depends_on'], `is part of a cycle: ${sorted.cycle.join(' → ')}`);
  return undefined;
}

export function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(deepFreeze);
  return Object.freeze(value);
}
