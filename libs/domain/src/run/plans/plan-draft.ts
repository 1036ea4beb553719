import type { ValidPlan } from '../model/plan.js';
import type { PlanInput } from './validate-plan.js';
import type { ValidationContext } from './validate-task.js';

/** A valid plan that the operator's config is changing, one step at a time. It stays valid. */
export class PlanDraft {
  /** A sentence for each change, and for each that could not be made. */
  readonly notes = new Set<string>();

  constructor(
    public input: PlanInput,
    public plan: ValidPlan,
    private readonly validate: (input: PlanInput, refuse: ValidationContext['refuse']) => ValidPlan | undefined,
  ) {}

  /** Makes the change if the plan is still valid with it, and otherwise says why not. */
  change(changed: Partial<PlanInput>): string | undefined {
    const problems: string[] = [];
    const input = { ...this.input, ...changed };
    const plan = this.validate(input, (path, why) => problems.push(`${path.join('.')} ${why}`));
    if (plan) [this.input, this.plan] = [input, plan];
    return problems[0];
  }
}
